#include "symbolicator/analyses/diff/excuses.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace symbolicate {
namespace {

template <typename Visit>
void for_each_callee(const PageRuns& page, Index caller, Visit visit) {
  const auto& nodes = page.nodes();
  const std::size_t end = caller == no_index ? nodes.size() : nodes[caller].end;
  for (Index node = caller == no_index ? 0 : caller + 1; node < end; node = nodes[node].end) {
    visit(node);
  }
}

template <typename Nodes>
Shift shift_of(const PageRuns& page, const Nodes& nodes) {
  Series values = page.zeros();
  for (const Index node : nodes) {
    page.add_to(values, node);
  }
  return page.noise().shift(values);
}

/// Where a function's time may have been before: in callees and neighbours that are gone, and, if
/// it is new, in its callers themselves.
std::set<Index> former_places(const PageRuns& page, const PageRuns::Function& function) {
  const bool is_new = function.total.shift.before.mean == 0;
  std::set<Index> callers(function.nodes.begin(), function.nodes.end());
  std::set<Index> places;
  for (const Index node : function.nodes) {
    const Index caller = page.nodes()[node].parent;
    if (is_new && callers.insert(caller).second && caller != no_index) {
      places.insert(caller);
    }
  }
  for (const Index caller : callers) {
    for_each_callee(page, caller, [&](Index callee) {
      if (page.function_at(callee).total.shift.after.mean == 0) {
        for (Index node = callee; node < page.nodes()[callee].end; ++node) {
          places.insert(node);
        }
      }
    });
  }
  return places;
}

/// The nodes under those outermost frames that have all but gone, as when stacks are unwound
/// further than before, or less far.
std::vector<Index> uprooted_nodes(const PageRuns& page) {
  constexpr double a_trace = 0.1;
  std::vector<Index> uprooted;
  for_each_callee(page, no_index, [&](Index root) {
    const auto nodes = std::views::iota(root, page.nodes()[root].end);
    if (const Shift whole = shift_of(page, nodes); whole.after.mean < a_trace * whole.before.mean) {
      std::ranges::copy(nodes, std::back_inserter(uprooted));
    }
  });
  return uprooted;
}

bool only_moved(const PageRuns& page, const Culprit& culprit, std::span<const Index> uprooted) {
  std::set<Index> places = former_places(page, page.functions()[culprit.function]);
  std::vector<bool> is_part(page.functions().size());
  for (const Index node : culprit.nodes) {
    is_part[page.nodes()[node].function] = true;
  }
  std::ranges::copy_if(uprooted, std::inserter(places, places.end()),
                       [&](Index node) { return is_part[page.nodes()[node].function]; });
  Series joined = culprit.values;
  for (const Index node : places) {
    if (!std::ranges::binary_search(culprit.nodes, node)) {
      page.add_to(joined, node);
    }
  }
  const Shift together = page.noise().shift(joined);
  return together.rise() < page.noise().shift(culprit.values).rise() / 2 &&
         !together.rose(culprit.risk);
}

/// Whether most of its rise is waiting, which no script of the user's asked for.
bool only_waits(const PageRuns& page, const Culprit& culprit, const std::vector<bool>& is_idle) {
  double balance = 0;
  for (const Index node : culprit.nodes) {
    balance += is_idle[node] ? page.nodes()[node].rise : -page.nodes()[node].rise;
  }
  return balance > 0;
}

std::vector<bool> idle_nodes(const PageRuns& page) {
  std::vector<bool> is_idle, is_scripted;
  for (const PageRuns::Node& node : page.nodes()) {
    const PageRuns::Function& function = page.functions()[node.function];
    const bool has_caller = node.parent != no_index;
    const bool continues_wait = has_caller && is_idle[node.parent] && !is_own(function.origin);
    is_scripted.push_back(function.origin == Origin::own_script ||
                          (has_caller && is_scripted[node.parent]));
    is_idle.push_back((function.waits || continues_wait) && !is_scripted.back());
  }
  return is_idle;
}

/// In noisy runs a caller may just pass its test where its callee just fails. If a callee has
/// nearly all of the rise, and passes the test of one function alone, the blame is passed down.
void pass_down(const PageRuns& page, Culprit& culprit, std::set<Index>& blamed) {
  constexpr double nearly_all = 0.9;
  constexpr double risk_of_one = 0.01;
  const auto place_of = [&](Index node) {
    return static_cast<std::size_t>(std::ranges::lower_bound(culprit.nodes, node) -
                                    culprit.nodes.begin());
  };
  std::vector<double> rises_before{0};
  for (const Index node : culprit.nodes) {
    rises_before.push_back(rises_before.back() + page.nodes()[node].rise);
  }
  const Origin origin = page.functions()[culprit.function].origin;
  std::map<Index, double> rises;
  Index deepest = no_index;
  page.for_each_node_under(culprit.function, [&](Index node) {
    const PageRuns::Node& call = page.nodes()[node];
    const Origin its_origin = page.function_at(node).origin;
    if (call.is_outermost && !blamed.contains(call.function) &&
        (is_own(origin) ? its_origin == origin : is_own(its_origin))) {
      double& rise = rises[call.function];
      rise += rises_before[place_of(call.end)] - rises_before[place_of(node)];
      deepest = rise >= nearly_all * rises_before.back() ? call.function : deepest;
    }
  });
  if (deepest == no_index) {
    return;
  }
  Culprit callee{deepest, std::max(culprit.risk, risk_of_one), {}, page.zeros()};
  page.for_each_node_under(deepest, [&](Index node) {
    if (std::ranges::binary_search(culprit.nodes, node)) {
      callee.nodes.push_back(node);
      page.add_to(callee.values, node);
    }
  });
  if (page.noise().shift(callee.values).rose(callee.risk)) {
    blamed.insert(deepest);
    culprit = std::move(callee);
  }
}

}  // namespace

void pass_blame_down(const PageRuns& page, std::vector<Culprit>& culprits) {
  std::set<Index> blamed;
  for (const Culprit& culprit : culprits) {
    blamed.insert(culprit.function);
  }
  for (Culprit& culprit : culprits) {
    pass_down(page, culprit, blamed);
  }
}

bool has_unlike_stacks(const PageRuns& page) {
  const auto all = std::views::iota(Index{0}, static_cast<Index>(page.nodes().size()));
  const Shift whole = shift_of(page, all);
  return whole.after.mean > 0 &&
         shift_of(page, uprooted_nodes(page)).before.mean > whole.before.mean / 2;
}

void drop_excused(const PageRuns& page, std::vector<Culprit>& culprits) {
  const std::vector<Index> uprooted = uprooted_nodes(page);
  std::erase_if(culprits, [&](const Culprit& it) { return only_moved(page, it, uprooted); });
  const std::vector<bool> is_idle = idle_nodes(page);
  const auto waits = [&](const Culprit& it) { return only_waits(page, it, is_idle); };
  if (!std::ranges::all_of(culprits, waits)) {
    std::erase_if(culprits, waits);
  }
}

}  // namespace symbolicate
