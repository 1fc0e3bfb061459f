#include "formats/profiles/perf_data/kernel_names.h"

#include <fmt/core.h>

#include "base/scan.h"
#include "formats/profiles/perf/paths.h"

namespace symbolicate::perf_data {

KernelNames::KernelNames(Recording& recording, const Survey& survey, const SideFiles& side_files,
                         const MapRecord& kernel_map, EarlyKallsyms& early) {
  if (!survey.kallsyms.empty()) {
    list_.emplace(*stream_of(survey.kallsyms));
    return;
  }
  const auto given = side_files.given().find("kallsyms");
  const bool is_given = given != side_files.given().end();
  const auto file = is_given
                        ? given->second
                        : side_files.own_kallsyms(kernel_map.build_id.empty()
                                                      ? survey.features.build_id(perf::kernel_name)
                                                      : kernel_map.build_id);
  if (!file) {
    return;
  }
  list_ = is_given ? std::nullopt : early.take();
  if (!list_) {
    side_files.read(*file, [&](Stream& text) { list_.emplace(text); });
  }
  if (!list_) {
    return;
  }
  if (const std::string_view problem = fit(kernel_map, survey.features); !problem.empty()) {
    list_.reset();
    recording.profile.warnings.push_back(
        {"unusable-kallsyms", fmt::format("{} was not used: {}", file->location, problem),
         !is_given});
  }
}

std::string_view KernelNames::fit(const MapRecord& kernel_map, const Features& features) {
  if (!list_ || list_->is_empty()) {
    return "it shows no addresses; copy it as root";
  }
  std::string_view anchor = kernel_map.path;
  if (!consume_prefix(anchor, perf::kernel_name) || anchor.empty() || kernel_map.file_offset == 0) {
    return {};
  }
  const auto listed = list_->address_of(anchor);
  if (!listed) {
    return "it lacks the symbol at which the recorded kernel began";
  }
  shift_ = *listed - kernel_map.file_offset;
  // The list has no build id. But since version 5, perf ends the mapping at one of two symbols.
  std::string_view version = features.perf_version;
  const std::uint64_t end = kernel_map.start + kernel_map.size + shift_;
  const auto text_end = list_->address_of("_etext");
  const bool can_compare = take_decimal(version) >= 5U && text_end && kernel_map.size < 1U << 28;
  if (shift_ % 4096 != 0 ||
      (can_compare && end != text_end && end != list_->address_of("_edata"))) {
    return "it is of another kernel than the recorded one";
  }
  return {};
}

std::string_view KernelNames::name_at(std::uint64_t address, bool is_in_module) const {
  // Modules move from boot to boot, each on its own.
  return !list_ || (is_in_module && shift_ != 0) ? "" : list_->name_at(address + shift_);
}

}  // namespace symbolicate::perf_data
