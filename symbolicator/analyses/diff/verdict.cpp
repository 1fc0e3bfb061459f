#include "symbolicator/analyses/diff/verdict.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "symbolicator/views/markup.h"

namespace symbolicate {
namespace {

bool any_is_slower(const std::vector<FunctionChange>& functions) {
  return std::ranges::any_of(functions, [](const FunctionChange& it) {
    return tone_of(it.self) == Tone::bad || tone_of(it.total) == Tone::bad;
  });
}

std::size_t count_pages(const Comparison& comparison, Tone tone) {
  return static_cast<std::size_t>(std::ranges::count(
      comparison.pages, tone, [](const PageChange& it) { return tone_of(it.total); }));
}

/// Of the page on which a change is hardest to see.
std::string sensitivity_of(const Comparison& comparison) {
  Sensitivity worst;
  for (const PageChange& page : comparison.pages) {
    worst =
        page.sensitivity && page.sensitivity->percent > worst.percent ? *page.sensitivity : worst;
  }
  if (worst.percent == 0) {
    return "";
  }
  return fmt::format(
      " These runs could have shown a rise of {}% in {} total; {} runs a side would show {}%.",
      format_amount(worst.percent), comparison.pages.size() > 1 ? "any page's" : "the",
      worst.runs_for_half, format_amount(worst.percent / 2));
}

Cell finding_of(const Comparison& comparison) {
  const std::string pages = format_count(comparison.pages.size(), "page");
  const std::size_t slower = count_pages(comparison, Tone::bad);
  const std::size_t faster = count_pages(comparison, Tone::good);
  std::set<std::string_view> blamed;
  for (const Cause& cause : comparison.causes) {
    blamed.insert(cause.page);
  }
  const std::string causes =
      fmt::format("{} on {}", format_count(comparison.causes.size(), "cause"),
                  format_count(blamed.size(), "page"));
  if (slower > 0) {
    return {fmt::format("{} of {} got significantly slower. {}.", slower, pages,
                        blamed.empty() ? "No one function stands out" : "Found " + causes),
            Tone::bad};
  }
  const std::string totals =
      faster > 0 ? fmt::format("In total, {} of {} got significantly faster.", faster, pages)
                 : "No page's total changed beyond noise.";
  if (!blamed.empty()) {
    return {fmt::format("Some functions got significantly slower: found {}. {}", causes, totals),
            Tone::bad};
  }
  if (any_is_slower(comparison.functions) ||
      std::ranges::any_of(comparison.pages, [](const PageChange& it) {
        return any_is_slower(it.functions) || any_is_slower(it.callers);
      })) {
    return {"Some functions got significantly slower, but none stands out as a cause. " + totals};
  }
  if (faster > 0) {
    return {fmt::format("{} of {} got significantly faster, and none slower.", faster, pages),
            Tone::good};
  }
  return {"Nothing got significantly slower." + sensitivity_of(comparison)};
}

}  // namespace

Tone tone_of(const Change& change) {
  if (!change.significant()) {
    return Tone::plain;
  }
  return change.difference() > 0 ? Tone::bad : Tone::good;
}

Cell verdict_of(const Change& change) {
  if (!change.significant()) {
    return {change.margin ? "within noise" : "cannot tell", Tone::muted};
  }
  return {change.difference() > 0 ? "slower" : "faster", tone_of(change)};
}

Cell verdict_of(const Comparison& comparison) {
  if (comparison.pages.empty()) {
    return {"Nothing was compared."};
  }
  const auto untested = static_cast<std::size_t>(std::ranges::count_if(
      comparison.pages, [](const PageChange& it) { return !it.total.margin; }));
  Cell verdict{"With one run a side, this cannot tell a change from noise."};
  if (untested < comparison.pages.size()) {
    verdict = finding_of(comparison);
    if (untested > 0) {
      verdict.text += fmt::format(" For {} with one run a side, it cannot tell.", untested);
    }
  }
  if (const std::size_t alone = comparison.only_before.size() + comparison.only_after.size()) {
    verdict.text += fmt::format(" {} on one side only {} left out.", format_count(alone, "page"),
                                alone == 1 ? "is" : "are");
  }
  if (const auto failed = std::ranges::count(comparison.report.profiles, ProfileStatus::failed,
                                             &ProfileReport::status)) {
    verdict.text += " " + format_count(static_cast<std::size_t>(failed), "profile") + " failed.";
  }
  return verdict;
}

}  // namespace symbolicate
