#pragma once

#include <optional>
#include <string_view>

#include "formats/profiles/perf_data/modules.h"
#include "formats/profiles/perf_data/side/early_kallsyms.h"
#include "formats/profiles/perf_data/side/side_files.h"

namespace symbolicate::perf_data {

/// Names the kernel's addresses by a copy of kallsyms: simpleperf's, the user's or this machine's.
class KernelNames {
 public:
  KernelNames(Recording& recording, const Survey& survey, const SideFiles& side_files,
              const MapRecord& kernel_map, EarlyKallsyms& early);

  /// Empty where there is none.
  [[nodiscard]] std::string_view name_at(std::uint64_t address, bool is_in_module) const;

 private:
  /// Why the list does not fit the recorded kernel; empty if it does.
  std::string_view fit(const MapRecord& kernel_map, const Features& features);

  std::optional<Kallsyms> list_;
  /// From a recorded address to the list's. Each boot has the kernel at another place.
  std::uint64_t shift_ = 0;
};

}  // namespace symbolicate::perf_data
