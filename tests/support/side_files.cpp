#include "tests/support/side_files.h"

#include <stdexcept>

#include "formats/profiles/reader.h"
#include "tests/support/fixtures.h"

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
  static const std::string recording = read_file(testdata("fuzz/seeds/profile/perf_data/file.data"));
  const FileRef file = file_in_memory("perf.data", recording);
  const SameBytesFinder finder(bytes);
  const Options options{.system = false, .max_unpacked_bytes = 4 << 20};
  ThreadBudget budget;
  if (!read_profile(file.open(),
                    {.options = options, .budget = budget, .finder = &finder, .file = &file})) {
    throw std::logic_error("no side file costs its recording");
  }
}

}  // namespace symbolicate::test
