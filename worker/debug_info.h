#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/string_table.h"
#include "base/thread_budget.h"
#include "symbolicate/report.h"
#include "worker/ranges.h"

/// Debug information of any format, in one shape. All addresses are relative to the module.
namespace symbolicate::worker {

/// A function, or a call that was inlined into one. Names and files are indices of a StringTable.
struct Scope {
  Index name = no_index;    ///< Perhaps mangled.
  Index parent = no_index;  ///< The scope that it was inlined into, which comes before it.
  Index call_file = no_index;
  std::uint32_t call_line = 0;
  std::uint64_t entry = 0;  ///< Where a function begins.
  std::uint32_t call_column = 0;
};

/// Code of one scope.
struct Span {
  Range range{};
  Index scope = no_index;
  Range function{};  ///< The contiguous code of the outermost function, which holds `range`.
};

struct Line {
  Range range{};
  Index file = no_index;
  std::uint32_t number = 0;
  std::uint32_t column = 0;
};

/// What one compilation unit says about some addresses.
struct Unit {
  std::vector<Scope> scopes{};
  std::vector<Span> spans{};  ///< Where they overlap, the last one holds.
  std::vector<Line> lines{};  ///< Rising and disjoint.
};

struct UnitRange {
  Range range{};
  Index unit = no_index;
};

/// What is wrong with a module's files. Any number of threads may add to it.
class Warnings {
 public:
  /// Of each code the least message is kept, so the threads' order does not show.
  void add(const std::string& code, const std::string& message) {
    const std::lock_guard lock(mutex_);
    std::string& kept = messages_.try_emplace(code, message).first->second;
    kept = std::min(kept, message);
  }
  [[nodiscard]] std::vector<Warning> list() const {
    const std::lock_guard lock(mutex_);
    std::vector<Warning> warnings;
    warnings.reserve(messages_.size());
    for (const auto& [code, message] : messages_) {
      warnings.push_back({code, message});
    }
    return warnings;
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::string> messages_;
};

/// The means of answering one request.
struct Work {
  ThreadBudget& budget;
  std::uint64_t max_unpacked_bytes;
  /// Tells the library that we have not hung. Any thread may call it, as often as it likes.
  std::function<void()> progress;
};

/// Reads units for one thread and one request, since LLVM's readers can neither be shared nor be
/// made to forget.
class UnitReader {
 public:
  virtual ~UnitReader() = default;
  /// All that the unit says about `wanted`, and perhaps more. Its strings are put in `text`.
  [[nodiscard]] virtual Unit read(Index unit, Ranges wanted, StringTable& text) = 0;
};

class DebugInfo {
 public:
  virtual ~DebugInfo() = default;
  /// The code of each unit; where they overlap, the last one holds. Called once, and first.
  [[nodiscard]] virtual std::vector<UnitRange> index(const Work& work) = 0;
  /// Any thread may call it.
  [[nodiscard]] virtual std::unique_ptr<UnitReader> reader(const Work& work) const = 0;
};

}  // namespace symbolicate::worker
