#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "symbolicate/error.h"
#include "symbolicate/export.h"
#include "symbolicate/job.h"
#include "symbolicate/module.h"
#include "symbolicate/options.h"
#include "symbolicate/report.h"

namespace symbolicate {

class SymbolStore;

/// The open symbols of one module. Copies share them; any thread may use them.
class SYMBOLICATE_API Module {
 public:
  /// The frames at each module-relative address, innermost first; none where there is no symbol.
  [[nodiscard]] std::vector<std::vector<Frame>> lookup(
      std::span<const std::uint64_t> addresses) const;
  /// The same without holding all answers at once: `visit` gets the position of each address, in
  /// order, and its frames, which are valid during the call.
  void lookup(std::span<const std::uint64_t> addresses,
              const std::function<void(std::size_t, std::span<const Frame>)>& visit) const;
  /// The same, with columns and the function's start.
  void lookup_details(
      std::span<const std::uint64_t> addresses,
      const std::function<void(std::size_t, std::span<const DetailedFrame>)>& visit) const;
  /// What to subtract from an address as `nm` prints it, to make it module-relative. Nothing if the
  /// symbols do not tell, as a `.sym` file and a PDB do not.
  [[nodiscard]] std::optional<std::uint64_t> base_address() const;
  /// Where the symbols came from, whether they are verified, and the warnings so far.
  [[nodiscard]] ModuleReport report() const;

 private:
  friend class Symbolicator;
  struct State;
  explicit Module(std::shared_ptr<const State> state);
  std::shared_ptr<const State> state_;
};

/// Symbolicates profiles. Any number of threads may call one at once; each call looks for symbols
/// afresh, so a rebuilt or newly published file is always seen. Files that have not changed stay
/// open and indexed from call to call, within `Options::max_open_bytes`; copies share them.
class SYMBOLICATE_API Symbolicator {
 public:
  /// Throws `UsageError` if the options name a path that does not exist.
  explicit Symbolicator(Options options = {});

  /// A profile or module that fails is recorded in the report, and the others go on.
  /// Throws `UsageError` for a job that cannot be meant, and `Cancelled`.
  [[nodiscard]] Report run(const Job& job) const;

  /// Finds a module's symbols in the sources. Throws `Error`, saying what was tried, if none fits.
  [[nodiscard]] Module open(const ModuleId& module) const;
  /// Opens one symbol file, binary or APK. `debug_id` picks among several, and is checked.
  /// Here and in `open`, a build id or other code id does in place of a debug id.
  [[nodiscard]] Module open_file(const std::string& path, const std::string& debug_id = {}) const;

  [[nodiscard]] const Options& options() const { return options_; }

 private:
  friend class Session;
  Options options_;
  std::shared_ptr<SymbolStore> store_;
};

/// The library's version, such as "1.0.0".
[[nodiscard]] SYMBOLICATE_API std::string_view version();

/// Removes the scratch files of all work in progress, for a program that is about to die of a
/// signal. That work cannot finish afterwards. Call it from a thread, not from a signal handler.
SYMBOLICATE_API void remove_scratch_files() noexcept;

}  // namespace symbolicate
