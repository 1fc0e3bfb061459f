#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "model/unwind/rules.h"

namespace symbolicate {

class RuleCache;

/// A thread's registers and the top of its stack, as a sample has them.
struct StackCopy {
  enum class Arch : std::uint8_t { x86_64, arm64 };

  Arch arch = Arch::x86_64;
  std::uint64_t register_mask = 0;  ///< Which are there, by Linux perf's numbers.
  std::string_view registers{};     ///< Eight little-endian bytes for each, the lowest first.
  std::string_view stack{};         ///< The valid bytes, from the stack pointer up.
};

/// What a process has at an address.
struct CodePlace {
  enum class Kind : std::uint8_t {
    not_code,   ///< No executable mapping.
    generated,  ///< JIT code, or any other executable memory without a file.
    file,
    vdso,  ///< Like a file, but known to keep frame pointers, which serve if it is missing.
  };

  Kind kind = Kind::not_code;
  std::uint32_t module = 0;  ///< The caller's own number for the file; small, as it is an index.
  std::uint64_t file_offset = 0;
};

struct UnwoundFrame {
  std::uint64_t address = 0;  ///< In the process, and not nudged.
  /// False for the leaf and for code that a signal interrupted, which must not be nudged.
  bool is_return_address = false;
};

/// Why a stack has no more frames.
enum class UnwindEnd : std::uint8_t {
  complete,
  copy_too_short,
  missing_binary,  ///< Of the last frame's module.
  no_caller,       ///< The last frame's tables or frame pointer lead to no code.
};

/// The name of the root frame for a stack that ends so; empty if it is complete.
[[nodiscard]] std::string_view root_label(UnwindEnd end);

/// Follows copied stacks, and remembers the rule for each address. For one thread at a time.
class Unwinder {
 public:
  /// The tables of a module's binary; null if it is missing. Called once for each module.
  using FindTable = std::function<std::shared_ptr<const UnwindTable>(std::uint32_t module)>;
  using Locate = std::function<CodePlace(std::uint64_t address)>;

  explicit Unwinder(FindTable find_table);
  Unwinder(const Unwinder&) = delete;
  Unwinder& operator=(const Unwinder&) = delete;
  ~Unwinder();

  /// Replaces `frames` with the stack's, leaf first. There is none if the copy lacks the program
  /// counter. `locate` is called once for each frame.
  [[nodiscard]] UnwindEnd unwind(const StackCopy& copy, const Locate& locate,
                                 std::vector<UnwoundFrame>& frames);
  /// Whether this is the trampoline to which signal handlers return, or the byte before it.
  [[nodiscard]] bool is_in_signal_frame(std::uint32_t module, std::uint64_t file_offset);

 private:
  std::unique_ptr<RuleCache> rules_;
};

}  // namespace symbolicate
