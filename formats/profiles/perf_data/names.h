#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>

#include "formats/profiles/perf_data/kernel_names.h"
#include "formats/profiles/perf_data/side/perf_map.h"

namespace symbolicate::perf_data {

/// Gives frames the names that came with the recording. Symbols found later replace them.
class Names {
 public:
  Names(Recording& recording, Tracker& tracker, const Survey& survey, Modules& modules,
        const SideFiles& side_files, EarlyKallsyms& early_kallsyms);

  /// What simpleperf stored for a site, as it stored it; else empty.
  [[nodiscard]] std::string_view embedded_name(const Site& site) const;
  /// For `Tracker::finish`.
  FrameRow row_of(const Site& site);
  /// Call it after the last `row_of`.
  void add_warnings();

 private:
  struct DexMethod {
    std::string_view path;
    std::uint64_t address;
  };

  std::string_view kernel_name(const Site& site, bool is_in_module);
  /// Nothing if the process listed no code there.
  std::optional<FrameRow> listed_code(event::Id pid, std::uint64_t address);

  Recording& recording_;
  Tracker& tracker_;
  const Survey& survey_;
  Modules& modules_;
  const SideFiles& side_files_;
  EarlyKallsyms& early_kallsyms_;
  std::optional<KernelNames> kernel_names_;
  std::map<event::Id, std::optional<PerfMap>> perf_maps_;
  std::map<event::Id, const EmbeddedFile*> embedded_perf_maps_;
  std::unordered_map<std::string_view, DexMethod> dex_methods_;  ///< By name.
  std::uint64_t reused_addresses_ = 0;
};

}  // namespace symbolicate::perf_data
