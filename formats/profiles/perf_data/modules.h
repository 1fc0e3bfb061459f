#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/profiles/perf_data/file/changes.h"
#include "formats/profiles/perf_data/side/embedded_files.h"
#include "formats/profiles/perf_data/survey.h"
#include "model/file_finder.h"
#include "model/tracker/tracker.h"

namespace symbolicate::perf_data {

/// What the reader knows of a module, beside its `Library`.
struct ModuleFacts {
  enum class Kind : std::uint8_t {
    file,
    data_file,  ///< Not executable, like a dex file, in which ART's interpreter has its frames.
    vdso,
    kernel,
    kernel_module,
    kernel_code,  ///< Made at run time.
    anonymous,    ///< Executable memory of the process `pid`.
    jitdump,
    java_jit,  ///< Some methods that ART compiled, whose names simpleperf stored.
  };

  Kind kind = Kind::file;
  const EmbeddedFile* embedded = nullptr;
  event::Id pid = 0;
  bool is_c_library = false;
};

/// Turns a recording's mappings into the tracker's, with one module for each file.
class Modules {
 public:
  /// `finder` may be null.
  Modules(Tracker& tracker, const Survey& survey, const FileFinder* finder);

  void add(const MapRecord& map);
  void add(const KernelCodeRecord& code);

  ModuleIndex anonymous(event::Id pid);
  ModuleIndex jitdump(std::string_view path);
  ModuleIndex data_file(std::string_view path);

  [[nodiscard]] const ModuleFacts& operator[](ModuleIndex module) const { return facts_[module]; }
  /// Whether any process has mapped one so far.
  [[nodiscard]] bool has_c_library() const { return has_c_library_; }
  [[nodiscard]] const EmbeddedFiles& embedded_files() const { return embedded_files_; }
  /// Null if simpleperf stored none of this path.
  [[nodiscard]] const EmbeddedFile* embedded(std::string_view path) const;
  /// The kernel's own mapping; empty if it was not recorded.
  [[nodiscard]] const MapRecord& kernel_map() const { return kernel_map_; }

 private:
  using Kind = ModuleFacts::Kind;

  void add_kernel(const MapRecord& map);
  void add_file(const MapRecord& map);
  ModuleIndex module_of(Library library, Kind kind, event::Id pid = 0);
  [[nodiscard]] std::string_view build_id(const MapRecord& map, std::string_view path) const;

  Tracker& tracker_;
  const Survey& survey_;
  const FileFinder* finder_;
  EmbeddedFiles embedded_files_;
  IndexedVector<ModuleIndex, ModuleFacts> facts_;
  /// By path and build id.
  std::map<std::tuple<std::string, std::string, Kind>, ModuleIndex> known_;
  MapRecord kernel_map_;
  std::vector<event::Map> kernel_modules_;
  bool has_c_library_ = false;
};

}  // namespace symbolicate::perf_data
