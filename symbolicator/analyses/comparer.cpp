#include "symbolicator/analyses/comparer.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace symbolicate {
namespace {

/// The chance that any interval of one list is wrong. A comparison has four lists: pages, self
/// times, total times, and self times page by page.
constexpr double list_risk = 0.01;

bool share_a_process(const CallTree& a, const CallTree& b) {
  std::set<std::string_view> processes;
  for (const CallTree* tree : {&a, &b}) {
    for (const CallTree::Node& node : tree->nodes()) {
      if (node.parent == 0 && !processes.insert(tree->names()[node.name]).second) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

/// The differences of functions, summed over pages.
class Comparer::Functions {
 public:
  void add(const Pair& page) {
    // Numbered for this page, since a function that it lacks on both sides adds no doubt.
    StringTable own = page.before.names;
    std::vector<Runs::Function> after(own.size());
    for (Index name = 0; name < page.after.names.size(); ++name) {
      const Index row = own.intern(page.after.names[name]);
      after.resize(own.size());
      after[row] = page.after.functions[name];
    }
    std::vector<Runs::Function> before = page.before.functions;
    before.resize(own.size());
    for (Index name = 0; name < own.size(); ++name) {
      const Index index = names_.intern(own[name]);
      rows_.resize(names_.size());
      Row& row = rows_[index];
      row.self.add_before(before[name].self, page.before.repeats);
      row.self.add_after(after[name].self, page.after.repeats);
      row.total.add_before(before[name].total, page.before.repeats);
      row.total.add_after(after[name].total, page.after.repeats);
    }
  }

  /// A weighted Bonferroni correction: each function gets a part of `risk` in proportion to its
  /// time, so that thousands of tiny functions do not blunt the test of the few that matter.
  [[nodiscard]] std::vector<FunctionChange> changes(double risk) const {
    double all_self = 0;
    double all_total = 0;
    for (const Row& row : rows_) {
      all_self += row.self.size();
      all_total += row.total.size();
    }
    std::vector<FunctionChange> changes;
    changes.reserve(rows_.size());
    for (Index name = 0; name < rows_.size(); ++name) {
      const auto& [self, total] = rows_[name];
      changes.push_back({std::string(names_[name]), self.change(risk * self.size() / all_self),
                         total.change(risk * total.size() / all_total)});
    }
    std::ranges::sort(changes, {}, [](const FunctionChange& it) {
      return std::tuple(-it.self.difference(), -it.total.difference(), std::string_view(it.name));
    });
    return changes;
  }

 private:
  struct Row {
    Difference self, total;
  };
  StringTable names_;
  std::vector<Row> rows_;
};

void Comparer::add_run(Side side, const std::string& page, const Costs& costs, double interval,
                       const CallTree& tree) {
  Runs& runs = (side == Side::before ? before_ : after_)[page];
  runs.repeats = {runs.repeats.count + 1, std::max(runs.repeats.resolution, interval)};
  runs.total.add(costs.sum);
  for (Index name = 0; name < costs.names.size(); ++name) {
    const Index row = runs.names.intern(costs.names[name]);
    runs.functions.resize(runs.names.size());
    runs.functions[row].self.add(costs.rows[name].self);
    runs.functions[row].total.add(costs.rows[name].total);
  }
  runs.tree.add(tree);
}

std::vector<Comparer::Pair> Comparer::pairs() const {
  if (before_.size() == 1 && after_.size() == 1) {
    return {{after_.begin()->first, before_.begin()->second, after_.begin()->second}};
  }
  std::vector<Pair> pairs;
  for (const auto& [name, before] : before_) {
    if (const auto after = after_.find(name); after != after_.end()) {
      pairs.push_back({name, before, after->second});
    }
  }
  return pairs;
}

void Comparer::compare(Comparison& comparison) const {
  const std::vector<Pair> pages = pairs();
  const double page_risk = list_risk / static_cast<double>(pages.size());
  Functions all;
  for (const Pair& page : pages) {
    all.add(page);
  }
  comparison.functions = all.changes(list_risk);
  for (const Pair& page : pages) {
    Difference total;
    total.add_before(page.before.total, page.before.repeats);
    total.add_after(page.after.total, page.after.repeats);
    Functions own;
    if (pages.size() > 1) {
      own.add(page);
    }
    std::vector<FunctionChange> changed =
        pages.size() > 1 ? own.changes(page_risk) : comparison.functions;
    std::erase_if(changed, [](const FunctionChange& it) { return !it.self.significant(); });
    changed.shrink_to_fit();
    comparison.pages.push_back({page.name, page.before.repeats.count, page.after.repeats.count,
                                total.change(page_risk), std::move(changed)});
  }
  const auto report_unpaired = [&](const auto& own, const auto& other, const char* side) {
    for (const auto& entry : own) {
      if (own.size() > pages.size() && !other.contains(entry.first)) {
        comparison.report.warnings.push_back(
            {"unpaired-page",
             "the page " + entry.first + " is only " + side + ", and is left out"});
      }
    }
  };
  report_unpaired(before_, after_, "in BEFORE");
  report_unpaired(after_, before_, "in AFTER");
}

void Comparer::add_tree_of(std::size_t page, CallTree& tree) const {
  const Pair pair = pairs()[page];
  // Two builds often differ in their program's name, which would make every frame look new.
  const bool is_renamed = !share_a_process(pair.before.tree, pair.after.tree);
  const auto add = [&](const Runs& runs, double CallTree::Node::* into) {
    const double scale = 1 / static_cast<double>(runs.repeats.count);
    tree.add(runs.tree, scale, into,
             is_renamed ? CallTree::Threads::joined : CallTree::Threads::apart);
  };
  add(pair.after, &CallTree::Node::self);
  add(pair.before, &CallTree::Node::baseline);
}

}  // namespace symbolicate
