#include "formats/profiles/perf_data/unwinding.h"

#include <fmt/core.h>

#include <algorithm>

namespace symbolicate::perf_data {

Unwinding::Unwinding(Tracker& tracker, const Survey& survey, const Modules& modules,
                     const FileFinder* finder)
    : tracker_(tracker),
      survey_(survey),
      modules_(modules),
      unwinder_([&tracker, finder](std::uint32_t module) -> std::shared_ptr<const UnwindTable> {
        return finder == nullptr ? nullptr
                                 : finder->find_binary(tracker.module(ModuleIndex(module)).id);
      }) {}

std::optional<StackCopy::Arch> Unwinding::arch_of(const SampleRecord& sample) const {
  // A recording that was cut has lost the name, but perf always asks for the same registers.
  const std::string& arch = survey_.features.arch;
  const std::uint64_t mask = survey_.attributes[sample.attribute].register_mask;
  if (sample.is_64_bit && (arch.empty() ? mask == 0xff0fff : arch == "x86_64")) {
    return StackCopy::Arch::x86_64;
  }
  if (sample.is_64_bit && (arch.empty() ? (mask & ~(std::uint64_t{1} << 46)) == 0x1ffffffff
                                        : arch == "aarch64" || arch == "arm64")) {
    return StackCopy::Arch::arm64;
  }
  return std::nullopt;
}

CodePlace Unwinding::locate(ProcessIndex process, std::uint64_t address) const {
  const MappingIndex index = tracker_.mapping_at(process, address, event::Mode::user);
  if (!index) {
    return {};
  }
  const Mapping& mapping = tracker_.mapping(index);
  switch (modules_[mapping.module].kind) {
    case ModuleFacts::Kind::file:
      return {CodePlace::Kind::file, mapping.module.row(), mapping.in_module(address)};
    case ModuleFacts::Kind::vdso:
      return {CodePlace::Kind::vdso, mapping.module.row(), mapping.in_module(address)};
    case ModuleFacts::Kind::data_file:
      return {};
    default:
      return {CodePlace::Kind::generated};
  }
}

void Unwinding::add_frames(const SampleRecord& sample, ProcessIndex process, bool has_leaf,
                           std::vector<FrameIndex>& frames) {
  ++stacks_;
  const auto arch = arch_of(sample);
  if (!arch) {
    ++of_other_processors_;
    frames.push_back(tracker_.label("[stack not unwound]"));
    return;
  }
  const StackCopy copy{*arch, survey_.attributes[sample.attribute].register_mask, sample.registers,
                       sample.stack};
  const UnwindEnd end = unwinder_.unwind(
      copy, [&](std::uint64_t address) { return locate(process, address); }, unwound_);
  for (std::size_t at = has_leaf ? 1 : 0; at < unwound_.size(); ++at) {
    frames.push_back(tracker_.frame(process, {.address = unwound_[at].address,
                                              .is_caller = unwound_[at].is_return_address,
                                              .mode = event::Mode::user}));
  }
  if (end == UnwindEnd::complete) {
    return;
  }
  ++ends_[end];
  frames.push_back(tracker_.label(root_label(end)));
  if (end == UnwindEnd::missing_binary && !unwound_.empty()) {
    const auto [address, is_return] = unwound_.back();
    ++missing_binaries_[ModuleIndex(locate(process, is_return ? nudge(address) : address).module)];
  }
}

bool Unwinding::is_signal_return(const Site& site) {
  if (!site.frame.is_caller || !site.mapping) {
    return false;
  }
  const Mapping& mapping = tracker_.mapping(site.mapping);
  const ModuleFacts& module = modules_[mapping.module];
  // Reading all binaries' tables would take long. A static program has a trampoline of its own,
  // which glibc and Go align.
  const bool may_be_static = module.kind == ModuleFacts::Kind::file && !modules_.has_c_library();
  return (module.is_c_library || module.kind == ModuleFacts::Kind::vdso ||
          (may_be_static && site.frame.address % 16 == 0)) &&
         unwinder_.is_in_signal_frame(mapping.module.row(), mapping.in_module(site.address()));
}

void Unwinding::add_warnings(Recording& recording) const {
  const auto add = [&](std::uint64_t count, std::string_view why, bool is_note) {
    if (count > 0) {
      recording.profile.warnings.push_back(
          {"incomplete-stacks",
           fmt::format("{} of {} stacks could not be followed to their end: {}", count, stacks_,
                       why),
           is_note});
    }
  };
  for (const auto& [end, count] : ends_) {
    if (end == UnwindEnd::copy_too_short) {
      add(count, "the copy is too short; record with --call-graph dwarf,32768", true);
    } else if (end == UnwindEnd::no_caller) {
      add(count, "their outermost frame has neither unwind tables nor a frame pointer", true);
    }
  }
  add(of_other_processors_, "only 64-bit x86 and ARM programs are unwound", false);

  std::vector<std::pair<ModuleIndex, std::uint64_t>> missing(missing_binaries_.begin(),
                                                             missing_binaries_.end());
  std::ranges::stable_sort(missing, std::greater{}, [](const auto& it) { return it.second; });
  constexpr std::size_t most_listed = 5;
  std::uint64_t count = 0;
  std::string names;
  for (std::size_t at = 0; at < missing.size(); ++at) {
    count += missing[at].second;
    if (at < most_listed) {
      names += (at == 0 ? "" : ", ") + tracker_.module(missing[at].first).id.name;
    } else if (at == most_listed) {
      names += fmt::format(" and {} more", missing.size() - most_listed);
    }
  }
  add(count, "add the binary of " + names + " to the symbols, for its unwind tables", false);
}

}  // namespace symbolicate::perf_data
