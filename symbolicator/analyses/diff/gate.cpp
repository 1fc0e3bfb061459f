#include "symbolicator/analyses/diff/gate.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

namespace symbolicate {
namespace {

using PageNames = std::vector<std::string>;

std::string list_some(const PageNames& names) {
  constexpr std::size_t most = 5;
  return fmt::format("{}{}", fmt::join(std::span(names).first(std::min(most, names.size())), ", "),
                     names.size() > most ? fmt::format(" and {} more", names.size() - most) : "");
}

template <typename Predicate>
PageNames pages_where(const Comparison& comparison, Predicate predicate) {
  PageNames names;
  for (const PageChange& page : comparison.pages) {
    if (predicate(page)) {
      names.push_back(page.name);
    }
  }
  return names;
}

bool has_empty_run(const PageChange& page) {
  return std::ranges::count(page.runs.before, 0.0) + std::ranges::count(page.runs.after, 0.0) > 0;
}

/// Gives the figure that fails the gate: that of the total only if it is beyond noise.
std::string describe_rise(const PageChange& page, double by_causes) {
  const auto share = [&](double rise) {
    return page.total.before > 0 ? fmt::format("{:.1f}%", 100 * rise / page.total.before)
                                 : std::string("infinitely");
  };
  return page.total.significant()
             ? fmt::format("{} is {} slower", page.name, share(page.total.difference()))
             : fmt::format("the total of {} is within noise, but its causes make it {} slower",
                           page.name, share(by_causes));
}

/// A run that lost samples looks fast.
void check_profiles(Report& report) {
  PageNames cut_short;
  std::map<std::string, std::size_t> doubts;
  for (const ProfileReport& profile : report.profiles) {
    if (profile.status == ProfileStatus::salvaged) {
      cut_short.push_back(profile.input + (profile.member.empty() ? "" : ": " + profile.member));
    }
    for (const char* code : {"buffer-wrapped", "missing-process", "no-markers", "no-boundaries"}) {
      if (std::ranges::count(profile.warnings, code, &Warning::code) > 0) {
        ++doubts[code];
      }
    }
  }
  if (std::ranges::count(report.warnings, "unread-format", &Warning::code) > 0) {
    report.warnings.push_back({"weak-gate", "the gate skipped profiles that it cannot read"});
  }
  if (!cut_short.empty()) {
    report.failed_gates.push_back("a rise cannot be ruled out, since these are cut short: " +
                                  list_some(cut_short));
  }
  for (const auto& [code, count] : doubts) {
    report.warnings.push_back(
        {"weak-gate", fmt::format("the gate may miss a rise: {} of {} profiles have the warning {}",
                                  count, report.profiles.size(), code)});
  }
}

}  // namespace

void report_what_is_untested(Comparison& comparison, bool has_gate) {
  std::vector<Warning>& warnings = comparison.report.warnings;
  for (const auto& [names, side] :
       {std::pair(&comparison.only_before, "BEFORE"), std::pair(&comparison.only_after, "AFTER")}) {
    if (!names->empty()) {
      warnings.push_back({"unpaired-page",
                          fmt::format("only in {}, and so left out: {}", side, list_some(*names))});
    }
  }
  const PageNames single =
      pages_where(comparison, [](const PageChange& it) { return !it.total.margin; });
  if (!single.empty() && (has_gate || comparison.pages.size() > 1)) {
    warnings.push_back(
        {"no-repeats",
         fmt::format("{} cannot tell a rise from noise in {} of {} pages, which have one run on a "
                     "side ({}); name the repeats of a page like PAGE/run1, PAGE-run2 or cycle_3",
                     has_gate ? "the gate" : "this", single.size(), comparison.pages.size(),
                     list_some(single))});
  }
}

void check_gate(double most_percent, Comparison& comparison) {
  Report& report = comparison.report;
  std::map<std::string_view, double> explained;
  for (const Cause& cause : comparison.causes) {
    explained[cause.page] += cause.change.difference();
  }
  PageNames noisy;
  for (const PageChange& page : comparison.pages) {
    const double allowed = page.total.before * most_percent / 100;
    // Other threads' noise may drown in the total what is plain in the functions.
    if (page.total.difference() > allowed &&
        (page.total.significant() || explained[page.name] > allowed)) {
      report.failed_gates.push_back(fmt::format("{}, more than the {}% allowed",
                                                describe_rise(page, explained[page.name]),
                                                most_percent));
    } else if (!page.total.significant() && page.total.high > allowed &&
               (most_percent > 0 || page.total.difference() > 0)) {
      noisy.push_back(page.name);
    }
  }
  if (!noisy.empty()) {
    report.warnings.push_back(
        {"weak-gate", fmt::format("the runs vary too much to rule out a rise of {}% in {}",
                                  most_percent, list_some(noisy))});
  }
  if (const PageNames empty = pages_where(comparison, has_empty_run); !empty.empty()) {
    report.warnings.push_back({"weak-gate", "some runs have no samples in " + list_some(empty)});
  }
  if (std::ranges::all_of(comparison.pages,
                          [](const PageChange& it) { return it.total.after == 0; })) {
    report.failed_gates.emplace_back("a rise cannot be ruled out, since AFTER has no samples");
  }
  check_profiles(report);
}

}  // namespace symbolicate
