#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "formats/profiles/perf_data/file/features.h"
#include "formats/profiles/reader.h"
#include "model/recording.h"

namespace symbolicate::perf_data {

/// What the name of a process's own file says: "jit-12.dump", "perf-12.map", "marker-12-34.txt".
struct SideFileName {
  enum class Kind : std::uint8_t { jitdump, perf_map, markers };

  Kind kind{};
  event::Task task{};
};
[[nodiscard]] std::optional<SideFileName> parse_side_file_name(std::string_view path);

/// Finds the files that go with a recording: beside it, in its zip, or among the user's symbols.
class SideFiles {
 public:
  SideFiles(Recording& recording, const ReadContext& context, const Features& features);

  /// By base name. Copies of kallsyms are under "kallsyms", whatever they are called.
  [[nodiscard]] const std::map<std::string, FileRef, std::less<>>& given() const { return given_; }
  /// The one given with this base name; else the file at `path`, on the recorded machine only.
  [[nodiscard]] std::optional<FileRef> find(std::string_view path) const;
  /// This machine's /proc/kallsyms, if it runs the kernel of this build id.
  [[nodiscard]] std::optional<FileRef> own_kallsyms(std::string_view build_id) const;

  /// Gives `use` its content, inflated and without a byte-order mark. A file that cannot be read
  /// costs a warning, and not the recording.
  void read(const FileRef& file, const std::function<void(Stream&)>& use) const;

 private:
  Recording& recording_;
  const Options& options_;
  std::map<std::string, FileRef, std::less<>> given_;
  bool has_recorded_paths_;
};

}  // namespace symbolicate::perf_data
