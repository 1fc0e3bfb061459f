// The functions that rose significantly are visited from callees to callers. Each is blamed for
// the samples under it that have no culprit yet, if those alone still rose; so the callers of a
// culprit are not blamed again. A caller takes its callees' blame if they are only its tools, or
// if they all grew alike.
#include "symbolicator/analyses/diff/causes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "symbolicator/analyses/diff/excuses.h"

namespace symbolicate {
namespace {

constexpr double most_of_it = 0.75;
constexpr double a_good_part = 0.25;
constexpr double a_small_part = 0.1;

bool is_new(const Shift& shift) { return shift.before.mean < a_small_part * shift.after.mean; }

/// Those that rose, each after those that it calls, as far as recursion allows.
std::vector<Index> suspects_in_order(const PageRuns& page) {
  const auto& functions = page.functions();
  const auto root = static_cast<Index>(functions.size());
  std::vector<Index> unnamed;
  std::vector<bool> is_suspect(functions.size());
  for (Index row = 0; row < root; ++row) {
    if (functions[row].entry.kind != NameKind::address) {
      is_suspect[row] = functions[row].total.rose() || functions[row].self.rose();
    } else if (functions[row].self.rose()) {
      unnamed.push_back(row);
    }
  }
  std::vector<std::vector<Index>> callees(functions.size() + 1);
  std::vector<Index> nearest;
  for (const PageRuns::Node& node : page.nodes()) {
    const Index caller = node.parent == no_index ? root : nearest[node.parent];
    const bool counts = is_suspect[node.function] && node.is_outermost;
    nearest.push_back(counts ? node.function : caller);
    if (counts) {
      callees[caller].push_back(node.function);
    }
  }
  std::vector<Index> order;
  for (std::vector<Index> walk{root}; walk.size() > 1 || !callees[root].empty();) {
    if (std::vector<Index>& left = callees[walk.back()]; left.empty()) {
      order.push_back(walk.back());
      walk.pop_back();
    } else {
      const Index callee = left.back();
      left.pop_back();
      if (is_suspect[callee]) {
        is_suspect[callee] = false;
        walk.push_back(callee);
      }
    }
  }
  // Code without a name is blamed only where no name can be.
  order.insert(order.end(), unnamed.begin(), unnamed.end());
  return order;
}

class CulpritSearch {
 public:
  explicit CulpritSearch(const PageRuns& page)
      : page_(page),
        has_unlike_stacks_(has_unlike_stacks(page)),
        culprit_of_(page.nodes().size(), no_index) {
    for (const PageRuns::Node& node : page.nodes()) {
      Owners owners = node.parent == no_index ? Owners{} : owners_[node.parent];
      const Origin origin = page.functions()[node.function].origin;
      owners.script = origin == Origin::own_script ? node.function : owners.script;
      owners.any = is_own(origin) ? node.function : owners.any;
      owners_.push_back(owners);
    }
  }

  std::vector<Culprit> run() {
    for (const Index suspect : suspects_in_order(page_)) {
      const PageRuns::Function& function = page_.functions()[suspect];
      const bool has_name = function.entry.kind != NameKind::address;
      if (!(has_name && function.total.rose() && blame_with_callees(suspect)) &&
          function.self.rose()) {
        blame_alone(suspect);
      }
    }
    for (Index node = 0; node < culprit_of_.size(); ++node) {
      if (culprit_of_[node] != no_index) {
        culprits_[culprit_of_[node]].nodes.push_back(node);
        page_.add_to(culprits_[culprit_of_[node]].values, node);
      }
    }
    // Later culprits may have taken much of an earlier one's rise.
    for (std::size_t row = 0; row < culprits_.size(); ++row) {
      const Shift left = shift(culprits_[row].values);
      if (!left.rose(culprits_[row].risk) || left.rise() < a_good_part * rises_[row]) {
        culprits_[row].nodes.clear();
      }
    }
    std::erase_if(culprits_, [](const Culprit& it) { return it.nodes.empty(); });
    return std::move(culprits_);
  }

 private:
  /// The nearest functions of the user's own on a node's stack.
  struct Owners {
    Index script = no_index;
    Index any = no_index;
  };
  /// The samples under a suspect that one culprit has, or that none has.
  struct Share {
    Series values;
    double direct_rise = 0;  ///< Where the suspect is the nearest of the user's functions.
    double rise_in_system = 0;
  };
  using Shares = std::map<Index, Share>;

  [[nodiscard]] Shift shift(const Series& values) const { return page_.noise().shift(values); }
  [[nodiscard]] Origin origin_of_culprit(Index culprit) const {
    return page_.functions()[culprits_[culprit].function].origin;
  }
  [[nodiscard]] bool is_direct(Index suspect, Index node) const {
    return owners_[node].script == suspect || owners_[node].any == suspect;
  }

  Index add_culprit(Index function, double risk, double rise) {
    culprits_.push_back({function, risk, {}, page_.zeros()});
    rises_.push_back(rise);
    return static_cast<Index>(culprits_.size() - 1);
  }

  void blame_alone(Index suspect) {
    const PageRuns::Function& function = page_.functions()[suspect];
    std::vector<Index> nodes = function.nodes;
    std::erase_if(nodes, [&](Index node) { return culprit_of_[node] != no_index; });
    Series values = page_.zeros();
    for (const Index node : nodes) {
      page_.add_to(values, node);
    }
    if (const Shift own = shift(values); own.rose(function.self.risk)) {
      const Index culprit = add_culprit(suspect, function.self.risk, own.rise());
      for (const Index node : nodes) {
        culprit_of_[node] = culprit;
      }
    }
  }

  bool blame_with_callees(Index suspect) {
    const PageRuns::Function& function = page_.functions()[suspect];
    const Shares shares = shares_under(suspect);
    const bool takes_all = grew_alike(function, shares);
    std::set<Index> taken;
    Series values = page_.zeros();
    double rise_in_system = 0;
    for (const auto& [culprit, share] : shares) {
      if (culprit == no_index || is_tool(function, culprit, share) ||
          (takes_all && lies_within(culprit, share))) {
        taken.insert(culprit);
        std::ranges::transform(values, share.values, values.begin(), std::plus());
        rise_in_system += share.rise_in_system;
      }
    }
    const Shift own = shift(values);
    const bool only_calls_back =
        function.origin == Origin::system && rise_in_system < own.rise() / 2;
    const bool is_leftover =
        taken.size() == 1 && own.rise() < a_good_part * function.total.shift.rise();
    if (only_calls_back || is_leftover || !own.rose(function.total.risk)) {
      return false;
    }
    const Index culprit = add_culprit(suspect, function.total.risk, own.rise());
    page_.for_each_node_under(suspect, [&](Index node) {
      Index& holder = culprit_of_[node];
      if (taken.contains(holder) ||
          (origin_of_culprit(holder) == Origin::system && is_direct(suspect, node))) {
        holder = culprit;
      }
    });
    return true;
  }

  [[nodiscard]] Shares shares_under(Index suspect) const {
    Shares shares{{no_index, {page_.zeros()}}};
    page_.for_each_node_under(suspect, [&](Index node) {
      Share& share = shares[culprit_of_[node]];
      share.values.resize(shares[no_index].values.size());
      page_.add_to(share.values, node);
      const double rise = page_.nodes()[node].rise;
      share.direct_rise += is_direct(suspect, node) ? rise : 0;
      share.rise_in_system += page_.function_at(node).origin == Origin::system ? rise : 0;
    });
    return shares;
  }

  [[nodiscard]] bool lies_within(Index culprit, const Share& share) const {
    return shift(share.values).rise() >= most_of_it * rises_[culprit];
  }

  /// Whether the user's function began to call code that is not the user's, or is the one caller
  /// under which the system's code rose. Then the change is more likely in the caller.
  [[nodiscard]] bool is_tool(const PageRuns::Function& user, Index culprit,
                             const Share& share) const {
    const Origin origin = origin_of_culprit(culprit);
    const Shift under = shift(share.values);
    const bool is_foreign =
        user.origin == Origin::own_script ? origin != Origin::own_script : origin == Origin::system;
    return is_own(user.origin) && is_foreign && under.rise() > 0 &&
           share.direct_rise >= most_of_it * under.rise() &&
           (is_new(under) || (origin == Origin::system && lies_within(culprit, share)));
  }

  /// Whether the function is new, or all its parts grew by about one factor, as they do when it is
  /// called more often.
  [[nodiscard]] bool grew_alike(const PageRuns::Function& function, const Shares& shares) const {
    const Shift& whole = function.total.shift;
    const auto is_sizeable = [&](const Shift& part) {
      return part.rise() >= a_small_part * whole.rise() ||
             part.before.mean > a_small_part * whole.before.mean;
    };
    std::vector<double> growths;
    Series rest = page_.zeros();
    bool has_new_own_part = false;
    for (const auto& [culprit, share] : shares) {
      if (const Shift part = shift(share.values); culprit != no_index && is_sizeable(part)) {
        growths.push_back(page_.noise().growth(share.values));
        has_new_own_part |= is_new(part) && (is_own(origin_of_culprit(culprit)) ||
                                             function.origin == origin_of_culprit(culprit));
      } else {
        std::ranges::transform(rest, share.values, rest.begin(), std::plus());
      }
    }
    if (is_sizeable(shift(rest))) {
      growths.push_back(page_.noise().growth(rest));
    }
    if (growths.size() < 2) {
      return false;
    }
    if (whole.before.mean == 0) {
      return !has_unlike_stacks_;  // Else it may only have come into sight.
    }
    constexpr double alike = 0.65;
    return !has_new_own_part && std::ranges::min(growths) > alike * std::ranges::max(growths);
  }

  const PageRuns& page_;
  bool has_unlike_stacks_;
  std::vector<Owners> owners_;
  std::vector<Index> culprit_of_;  ///< By node.
  std::vector<Culprit> culprits_;
  std::vector<double> rises_;  ///< What each culprit was first blamed for.
};

}  // namespace

std::vector<Culprit> find_culprits(const PageRuns& page) {
  std::vector<Culprit> culprits = CulpritSearch(page).run();
  pass_blame_down(page, culprits);
  drop_excused(page, culprits);
  return culprits;
}

}  // namespace symbolicate
