#include "symbolicator/analyses/spoilage.h"

#include <algorithm>

namespace symbolicate {
namespace {

/// The samples on either side of a pause that was not recorded lie about this many intervals
/// inside the tests around it. That much overlap is no loss.
constexpr double slack_intervals = 3;

std::string during(const std::string& what, const std::string& name) {
  constexpr std::size_t most_characters = 120;
  const std::string shown = name.substr(0, std::min(name.find('?'), most_characters));
  return "during the " + what + (shown.empty() ? "" : " of " + shown);
}

bool is_content(const Process& process) { return process.type == "tab"; }

}  // namespace

Spoilage::Spoilage(const Profile& profile, PageMarks marks)
    : profile_(profile),
      measured_(measured_intervals(profile, marks)),
      loads_(page_loads(profile)) {
  find_hosts();
}

void Spoilage::find_hosts() {
  std::map<std::uint64_t, const Page*> pages;
  for (const Page& page : profile_.pages) {
    pages[page.inner_window_id] = &page;
  }
  const auto add = [&](const std::string& url, ProcessIndex process) {
    if (is_content(profile_.processes[process])) {
      hosts_[url].insert(process);
      all_hosts_.insert(process);
    }
  };
  for (const Landmark& load : loads_) {
    add(load.name, load.process);
  }
  for (const auto& [process, own_window] : windows_of_processes(profile_)) {
    constexpr int deepest_frame = 64;
    auto page = pages.find(own_window);
    for (int depth = 0; page != pages.end() && depth < deepest_frame; ++depth) {
      if (is_web_page(*page->second)) {
        add(page->second->url, process);
      }
      page = pages.find(page->second->embedder_inner_window_id);
    }
  }
}

bool Spoilage::served(ProcessIndex index, const std::string& url) const {
  const Process& process = profile_.processes[index];
  if (!is_content(process)) {
    return true;  // The parent, and its helpers for graphics and the network, serve every page.
  }
  if (const auto hosts = hosts_.find(url); hosts != hosts_.end()) {
    return hosts->second.contains(index);
  }
  const bool is_browsers_own = process.name == "WebExtensions" || process.name == "Preallocated" ||
                               process.name.starts_with("Privileged");
  // Where nothing shows who served it, any process may have.
  return !is_browsers_own && (!url.empty() || all_hosts_.empty() || all_hosts_.contains(index));
}

std::optional<std::string> Spoilage::of(ProcessIndex process, Span hole) const {
  const double slack = std::min(slack_intervals * profile_.meta.interval, hole.length() / 4);
  const auto overlaps = [&](Span span) {
    return span.start < hole.end - slack && hole.start + slack < span.end;
  };
  for (const Landmark& interval : measured_) {
    if (overlaps(interval.span)) {
      const auto next = std::ranges::lower_bound(loads_, std::min(hole.end, interval.span.end), {},
                                                 [](const Landmark& it) { return it.span.start; });
      if (interval.process == process ||
          served(process, next == loads_.begin() ? "" : std::prev(next)->name)) {
        return during("measurement", interval.name);
      }
    }
  }
  for (const Landmark& load : loads_) {
    if (overlaps(load.span) && served(process, load.name)) {
      return during("load", load.name);
    }
  }
  return std::nullopt;
}

}  // namespace symbolicate
