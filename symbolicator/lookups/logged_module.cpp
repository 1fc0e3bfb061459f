#include "symbolicator/lookups/logged_module.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/os/paths.h"
#include "base/text.h"
#include "fetch/local/local_sources.h"
#include "model/address.h"
#include "model/identity.h"
#include "symbolicator/finder.h"

namespace symbolicate {
namespace {

using logs::LogFrame;
using logs::NamedFrame;

ModuleId module_of(const LogFrame& frame, const FileFinder& finder) {
  ModuleId module{.path = std::string(frame.path), .arch = std::string(frame.arch)};
  // A tombstone has "base.apk!libx.so", where the rest of Android has "base.apk!/lib/ABI/libx.so".
  if (const auto bang = module.path.find(".apk!");
      bang != std::string::npos && !contains(module.path, ".apk!/")) {
    module.path.insert(bang + 5, "/");
  }
  if (frame.apk_offset != 0) {
    if (const auto packed = finder.find_packed_library(normal_module_id(module), frame.apk_offset);
        packed && packed->start == frame.apk_offset) {
      module.path = packed->id.path;  // Not its id: nothing proves that this APK is the one.
    }
  }
  if (ends_with_ignoring_case(module.path, ".dll") ||
      ends_with_ignoring_case(module.path, ".exe")) {
    const std::string_view name = base_name(module.path);
    module.debug_name = std::string(name.substr(0, name.size() - 4)) + ".pdb";
  }
  // On macOS the sanitizers print the UUID, whose bytes a debug id keeps in their order.
  if (!frame.arch.empty() && !frame.build_id.empty()) {
    module.debug_id = frame.build_id;
    return normal_module_id(std::move(module));
  }
  return normal_module_id(with_build_id(std::move(module), frame.build_id));
}

/// A program that a log names, and that is here, is very likely the one that ran. Every machine has
/// its own libraries under the system's paths, so those say nothing.
bool may_use_own_path(const ModuleId& module, const Options& options) {
  static constexpr std::string_view system_folders[] = {"/usr/", "/lib", "/bin/", "/sbin/"};
  const auto holds_it = [&](std::string_view folder) { return module.path.starts_with(folder); };
  return module.debug_id.empty() && options.system && options.sysroot == "/" &&
         contains(module.path, "/") && std::ranges::none_of(system_folders, holds_it) &&
         is_regular_file(module.path);
}

bool is_signal_trampoline(const DetailedFrame& frame, std::uint64_t address) {
  return frame.function_start == address &&
         (frame.function == "__restore_rt" || frame.function == "__kernel_rt_sigreturn");
}

}  // namespace

LoggedModule::LoggedModule(Session& session, std::span<NamedFrame* const> frames) {
  const SourceChain none;
  const ModuleId module = module_of(frames.front()->frame, SearchFinder(session.search, none));
  std::set<std::uint64_t> offsets;
  for (const NamedFrame* const it : frames) {
    offsets.insert(it->frame.is_return_address ? nudge(it->frame.offset) : it->frame.offset);
  }
  const std::vector addresses(offsets.begin(), offsets.end());
  const Wanted wanted{module, addresses, {&module, 1}};
  Located located = session.search.locate(wanted);
  if (!located.table && may_use_own_path(module, session.options)) {
    SourceList own;
    own.push_back(local_source(module.path, session.context));
    located = session.search.locate(wanted, session.search.chain_of(std::move(own)));
  }
  report_ = std::move(located.report);
  if (located.table) {
    base_ = located.table->info().base_address;
    lookups_.emplace(std::move(located.table));
  }
}

void LoggedModule::name(std::span<NamedFrame* const> frames) {
  try {
    if (lookups_) {
      look_up(frames);
    }
  } catch (const MachineError&) {
    throw;
  } catch (const Error& error) {
    give_up(ModuleStatus::corrupt, error.what());
  }
}

void LoggedModule::count(const NamedFrame& named) {
  const std::uint64_t place = named.frame.pc.value_or(named.frame.offset);
  seen_.insert(place);
  ++frame_count;
  if (!named.names.empty()) {
    answered_.insert(place);
    ++named_count;
    unverified_count += report_.status == ModuleStatus::resolved ? 0U : 1U;
  }
}

void LoggedModule::look_up(std::span<NamedFrame* const> frames) {
  struct Question {
    NamedFrame* named;
    bool is_for_names;  ///< Else it asks whether a return address is a signal's.
  };
  std::vector<Question> questions;
  std::vector<std::uint64_t> addresses;
  for (NamedFrame* const named : frames) {
    const LogFrame& frame = named->frame;
    const auto address = relative_address(frame);
    if (address && is_of_other_build(frame, *address)) {
      return give_up(ModuleStatus::mismatch,
                     fmt::format("{} is not where the log has it, so {} is of another build",
                                 frame.function, report_.file));
    }
    if (address) {
      questions.push_back({named, true});
      addresses.push_back(frame.is_return_address ? nudge(*address) : *address);
    }
    if (address && frame.is_return_address) {
      questions.push_back({named, false});
      addresses.push_back(*address);
    }
  }
  lookups_->run(addresses, [&](std::size_t index, std::span<const DetailedFrame> found) {
    const auto [named, is_for_names] = questions[index];
    named->is_signal_return = !found.empty() && is_signal_trampoline(found[0], addresses[index]);
    if (is_for_names || named->is_signal_return) {
      named->names.assign(found.begin(), found.end());
    }
  });
}

std::optional<std::uint64_t> LoggedModule::relative_address(const LogFrame& frame) {
  if (frame.origin == logs::Origin::module_base) {
    return frame.offset;
  }
  if (frame.origin == logs::Origin::virtual_address) {
    return from_virtual(frame);
  }
  const auto start = lookups_->table().address_of(frame.function);
  return start ? std::optional(*start + frame.offset) : std::nullopt;
}

std::optional<std::uint64_t> LoggedModule::from_virtual(const LogFrame& frame) {
  if (base_) {
    return frame.offset >= *base_ ? std::optional(frame.offset - *base_) : std::nullopt;
  }
  // Code that may be loaded anywhere is linked at 0, except on Windows.
  if (frame.pc != frame.offset && !ends_with_ignoring_case(report_.name, ".pdb")) {
    return frame.offset;
  }
  if (std::ranges::count(report_.warnings, "unknown-base", &Warning::code) == 0) {
    report_.warnings.push_back({"unknown-base",
                                "its frames were not named: they count from the address that it "
                                "was linked at, which its symbols do not tell; name the binary "
                                "itself with --symbols"});
  }
  return std::nullopt;
}

/// Without an id, what the process itself knew is the only check.
bool LoggedModule::is_of_other_build(const LogFrame& frame, std::uint64_t address) const {
  if (report_.status != ModuleStatus::unverified || frame.function.empty()) {
    return false;
  }
  if (frame.pc) {
    constexpr std::uint64_t page_size = 4096;
    return (*frame.pc - address) % page_size != 0;
  }
  const auto start = lookups_->table().address_of(frame.function);
  constexpr std::uint64_t thumb_bit = 1;
  return start && *start + frame.function_offset + thumb_bit - address > 2 * thumb_bit;
}

void LoggedModule::give_up(ModuleStatus status, const std::string& reason) {
  report_.status = status;
  report_.tried.push_back(
      {std::exchange(report_.source, ""), fmt::format("{}: {}", to_string(status), reason)});
  report_.file.clear();
  lookups_.reset();
}

ModuleReport LoggedModule::report() const {
  ModuleReport report = report_;
  report.addresses = seen_.size();
  report.resolved = answered_.size();
  if (lookups_) {
    std::ranges::copy(lookups_->table().warnings(), std::back_inserter(report.warnings));
  }
  return report;
}

}  // namespace symbolicate
