#include "symbolicator/transforms/split.h"

#include <fmt/core.h>

#include <algorithm>

#include "symbolicator/transforms/cut.h"

namespace symbolicate {
namespace {

/// A URL's host and path. Its port and query change from run to run, and pages pair by name.
std::string without_variable_parts(std::string_view name) {
  const auto scheme = name.find("://");
  if (scheme == std::string_view::npos) {
    return std::string(name.substr(0, name.find('?')));
  }
  name.remove_prefix(scheme + 3);
  name = name.substr(0, name.find_first_of("?#"));
  std::string_view host = name.substr(0, name.find('/'));
  const std::string_view path = name.substr(host.size());
  host.remove_prefix(host.rfind('@') + 1);
  return std::string(host.substr(0, host.ends_with(']') ? host.size() : host.rfind(':'))) +
         std::string(path);
}

std::string slug(std::string_view name) {
  constexpr std::size_t most_characters = 100;
  std::string text;
  for (const char c : name) {
    const bool is_plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
                          (c >= '0' && c <= '9') || c == '_' || (c == '.' && !text.ends_with('.'));
    if (is_plain || (!text.empty() && !text.ends_with('-'))) {
      text += is_plain ? c : '-';
    }
  }
  text.resize(std::min(text.size(), most_characters));
  text.erase(text.find_last_not_of("-.") + 1);
  return text.empty() ? "page" : text;
}

/// The subtests, where one without a name takes that of the page that it loads; else the pages.
std::vector<Landmark> boundaries(const Profile& profile) {
  std::vector<Landmark> subtests = measured_intervals(profile, PageMarks::ignore);
  if (subtests.empty()) {
    // A page's own marks come after its load began, and do not name it.
    std::vector<Landmark> visits = page_visits(profile);
    return visits.empty() ? measured_intervals(profile) : visits;
  }
  const std::vector<Landmark> loads = page_loads(profile);
  for (Landmark& subtest : subtests) {
    const auto load = std::ranges::lower_bound(loads, subtest.span.start, {},
                                               [](const Landmark& it) { return it.span.start; });
    if (subtest.name.empty() && load != loads.end() && load->span.start < subtest.span.end) {
      subtest.name = load->name;
    }
  }
  return subtests;
}

std::size_t samples_before(const Profile& profile, double time) {
  std::size_t count = 0;
  for (const Thread& thread : profile.threads) {
    const auto& times = thread.samples.time;
    count += static_cast<std::size_t>(std::ranges::lower_bound(times, time) - times.begin());
  }
  return count;
}

}  // namespace

std::vector<Part> find_parts(const Profile& profile) {
  std::vector<Landmark> starts = boundaries(profile);
  std::erase_if(starts, [](const Landmark& it) { return it.span.start == forever; });
  const auto repeated =
      std::ranges::unique(starts, {}, [](const Landmark& it) { return it.span.start; });
  starts.erase(repeated.begin(), repeated.end());
  const std::size_t digits = std::max<std::size_t>(2, std::to_string(starts.size()).size());
  std::vector<Part> parts;
  for (const auto& [span, name, process] : starts) {
    if (!parts.empty()) {
      parts.back().span.end = span.start;
    }
    const std::string number = fmt::format("{:0{}}", parts.size() + 1, digits);
    const std::string title = without_variable_parts(name);
    parts.push_back({{span.start, forever},
                     fmt::format("{}-{}", number, slug(title)),
                     fmt::format("{} {}", number, title),
                     title});
  }
  return parts;
}

void settle_parts(const Profile& profile, std::vector<Part>& parts,
                  std::vector<Warning>& warnings) {
  if (parts.empty()) {
    warnings.push_back(
        {"no-boundaries", "it has no page loads or subtests to split at, so it is kept whole"});
    parts.emplace_back();
  } else if (const std::size_t early = samples_before(profile, parts.front().span.start)) {
    warnings.push_back({"before-first-page",
                        fmt::format("{} samples from before the first page are in no part", early),
                        true});
  }
}

void split(const Profile& profile, std::vector<Part> parts, std::vector<Warning>& warnings,
           const std::function<void(const Profile&, const Part&)>& take) {
  settle_parts(profile, parts, warnings);
  if (parts.front().name.empty()) {
    take(profile, parts.front());
    return;
  }
  std::vector<Span> spans(parts.size());
  std::ranges::transform(parts, spans.begin(), &Part::span);
  cut_each(profile, spans,
           [&](const Profile& part, std::size_t index) { take(part, parts[index]); });
}

}  // namespace symbolicate
