#include "cli/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace symbolicate::cli {
namespace {

constexpr std::size_t usual_modules = 6;
constexpr std::size_t usual_warnings = 8;

using Lines = std::vector<std::string>;

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// Never rounds to "100.0%" or "0.0%" what is not.
std::string percent(double value) {
  return value > 0 && value < 0.1 ? "<0.1%"
                                  : fmt::format("{:.1f}%", std::floor(value * 10 + 1e-9) / 10);
}

void add_warnings(const Report& report, Detail detail, Lines& lines) {
  // Lost data comes first, and is never left out.
  Lines others;
  const auto add = [&](const std::string& subject, const std::vector<Warning>& warnings) {
    for (const Warning& warning : warnings) {
      const bool is_loss = warning.code == "truncated";
      (is_loss ? lines : others)
          .push_back(fmt::format("{}: {}{}{}", warning.note ? "note" : "warning", subject,
                                 is_loss ? "salvaged: " : "", warning.message));
    }
  };
  add("", report.warnings);
  for (const ModuleReport& module : report.modules) {
    add(module.name + ": ", module.warnings);
  }
  for (const ProfileReport& profile : report.profiles) {
    add(profile.input + ": " + (profile.member.empty() ? "" : profile.member + ": "),
        profile.warnings);
  }
  std::ranges::stable_partition(others, [](auto& line) { return line.starts_with("warning"); });
  if (detail != Detail::all && others.size() > usual_warnings + 1) {
    const std::size_t more = others.size() - usual_warnings;
    others.resize(usual_warnings);
    others.push_back(fmt::format("... and {} more; -v lists all", more));
  }
  lines.insert(lines.end(), others.begin(), others.end());
}

/// Even a quiet run must not seem to have checked what it did not.
void add_what_went_unchecked(const Report& report, Lines& lines) {
  for (const Warning& warning : report.warnings) {
    if (warning.code == "unpaired-page" || warning.code == "no-repeats" ||
        warning.code == "weak-gate" || warning.code == "unlike-stacks") {
      lines.push_back("warning: " + warning.message);
    }
  }
}

/// As in a profile that is already symbolicated, which needs no symbols.
bool came_with_names(const ModuleReport& module) {
  return module.status == ModuleStatus::missing && module.share > 0 && module.unnamed_share == 0;
}

/// `above` is the module that was listed last, whose cause and remedy are not repeated; or null.
void add_module(const ModuleReport& module, const ModuleReport* above, Detail detail,
                Lines& lines) {
  const bool has_symbols = !module.source.empty();
  const std::string name = module.name.empty() ? "(no name)" : module.name;
  lines.push_back(fmt::format(
      "  {:>6}  {}{}: {}{}", percent(module.share), name,
      module.debug_id.empty() ? "" : " " + module.debug_id, to_string(module.status),
      has_symbols ? fmt::format(", {} of {} addresses named by {}", module.resolved,
                                module.addresses, module.file.empty() ? module.source : module.file)
                  : ""));
  if (!module.cause.empty() && above != nullptr && above->cause == module.cause &&
      above->remedy == module.remedy) {
    lines.back() += "; why and remedy as above";
  } else if (!module.cause.empty()) {
    lines.push_back("            why: " + module.cause);
    lines.push_back("            remedy: " + module.remedy);
  }
  if (came_with_names(module)) {
    lines.back() += "; its frames keep the names in the profile";
  }
  if (has_symbols && detail != Detail::all) {
    return;
  }
  for (const Attempt& attempt : module.tried) {
    lines.push_back(fmt::format("            {}: {}", attempt.source, attempt.outcome));
  }
}

void add_modules(const Report& report, Detail detail, Lines& lines) {
  const ModuleReport* above = nullptr;
  std::size_t listed = 0;
  std::size_t left_out = 0;
  double share_left_out = 0;
  for (const ModuleReport& module : report.modules) {
    // A stale or damaged file that the user named matters even if few frames lie in it.
    const bool is_doubtful = module.status == ModuleStatus::unverified ||
                             module.status == ModuleStatus::corrupt ||
                             module.status == ModuleStatus::ambiguous;
    const bool is_named = came_with_names(module) ||
                          (module.status == ModuleStatus::resolved && module.unnamed_share < 1);
    if (detail != Detail::all && is_named) {
      continue;
    }
    if (detail != Detail::all && listed >= usual_modules * (is_doubtful ? 2 : 1)) {
      ++left_out;
      share_left_out += module.share;
      continue;
    }
    if (listed++ == 0) {
      lines.emplace_back(
          detail == Detail::all
              ? "Modules, with their share of the frames:"
              : "Modules that lack symbols or proof, with their share of the frames:");
    }
    add_module(module, above, detail, lines);
    above = &module;
  }
  if (left_out > 0) {
    lines.push_back(fmt::format("  {:>6}  in {}; -v lists all", percent(share_left_out),
                                counted(left_out, "more module")));
  }
}

std::string headline(const Report& report) {
  std::uint64_t samples = 0;
  for (const ProfileReport& profile : report.profiles) {
    samples += profile.status == ProfileStatus::failed ? 0 : profile.samples;
  }
  const auto count = [&](ProfileStatus status) {
    return static_cast<std::size_t>(
        std::ranges::count(report.profiles, status, &ProfileReport::status));
  };
  const std::size_t failed = count(ProfileStatus::failed);
  const std::size_t salvaged = count(ProfileStatus::salvaged);
  return fmt::format(
      "{}{}, {}, coverage {}{}{}", counted(report.profiles.size() - failed, "profile"),
      salvaged > 0 ? fmt::format(" ({} salvaged)", salvaged) : "", counted(samples, "sample"),
      percent(report.coverage), failed > 0 ? fmt::format("; {} failed", failed) : "",
      report.output.empty() || report.output == "-" ? "" : " -> " + report.output);
}

}  // namespace

std::vector<std::string> summarize(const Report& report, Detail detail) {
  Lines lines;
  const bool has_result = std::ranges::any_of(report.profiles, [](const ProfileReport& profile) {
    return profile.status != ProfileStatus::failed;
  });
  if (detail != Detail::errors) {
    add_warnings(report, detail, lines);
    if (has_result) {
      lines.push_back(headline(report));
      add_modules(report, detail, lines);
    }
  } else {
    add_what_went_unchecked(report, lines);
  }
  for (const ProfileReport& profile : report.profiles) {
    if (profile.status == ProfileStatus::failed) {
      lines.push_back("error: " + profile.error);
    }
  }
  for (const std::string& error : report.errors) {
    lines.push_back("error: " + error);
  }
  for (const std::string& gate : report.failed_gates) {
    lines.push_back("failed: " + gate);
  }
  return lines;
}

std::vector<std::string> summarize(const StacksReport& report, Detail detail) {
  Lines lines;
  if (detail != Detail::errors && report.frames > 0) {
    add_warnings(report, detail, lines);
    lines.push_back(fmt::format(
        "{} of {} frames named{}", report.named, report.frames,
        report.unverified > 0 ? fmt::format(", {} of them unverified", report.unverified) : ""));
    add_modules(report, detail, lines);
  }
  for (const std::string& error : report.errors) {
    lines.push_back("error: " + error);
  }
  return lines;
}

}  // namespace symbolicate::cli
