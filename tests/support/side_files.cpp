#include "tests/support/side_files.h"

#include <tuple>

#include "base/scan.h"
#include "formats/profiles/reader.h"
#include "symbolicate/error.h"

namespace symbolicate::test {
namespace {

class SameBytesFinder final : public FileFinder {
 public:
  explicit SameBytesFinder(std::string_view bytes) : bytes_(bytes) {}

  [[nodiscard]] std::shared_ptr<const ModuleBinary> find_binary(const ModuleId&) const override {
    return nullptr;
  }
  [[nodiscard]] std::optional<PackedLibrary> find_packed_library(const ModuleId&,
                                                                 std::uint64_t) const override {
    return std::nullopt;
  }
  [[nodiscard]] std::vector<FileRef> find_side_files(const NameTest&) const override {
    return {file_in_memory("jit-7.dump", bytes_), file_in_memory("perf-7.map", bytes_),
            file_in_memory("marker-7.txt", bytes_), file_in_memory("kallsyms", bytes_)};
  }

 private:
  std::string_view bytes_;
};

}  // namespace

void exercise_side_files(std::string_view bytes) {
  const FileRef file = file_in_memory("perf.data", bytes.substr(0, bytes.find("\nSIDE\n")));
  const SameBytesFinder finder(text_after(bytes, "\nSIDE\n"));
  const Options options{.system = false, .max_unpacked_bytes = 4 << 20};
  ThreadBudget budget;
  try {
    std::ignore = read_profile(
        file.open(), {.options = options, .budget = budget, .finder = &finder, .file = &file});
  } catch (const Error&) {
    return;  // A refusal is fine.
  }
}

}  // namespace symbolicate::test
