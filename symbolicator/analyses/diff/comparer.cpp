#include "symbolicator/analyses/diff/comparer.h"

#include <algorithm>
#include <atomic>
#include <optional>
#include <set>
#include <tuple>
#include <unordered_map>

#include "symbolicator/analyses/diff/causes.h"
#include "symbolicator/analyses/diff/excuses.h"
#include "symbolicator/analyses/diff/renames.h"
#include "symbolicator/transforms/idle.h"

namespace symbolicate {
namespace {

FunctionChange change_of(const NameTable::Entry& entry, const PageRuns::Test& self,
                         const PageRuns::Test& total) {
  return {std::string(entry.name), self.shift.change(self.risk), total.shift.change(total.risk),
          std::string(entry.library), std::string(entry.script)};
}

/// By the falling change of `first`, and then of `second`.
void sort_changes(std::vector<FunctionChange>& changes, Change FunctionChange::* first,
                  Change FunctionChange::* second) {
  std::ranges::sort(changes, {}, [&](const FunctionChange& it) {
    return std::tuple(-(it.*first).difference(), -(it.*second).difference(),
                      std::tie(it.name, it.library, it.script));
  });
}

void list_changed_functions(const PageRuns& runs, PageChange& page) {
  for (const PageRuns::Function& it : runs.functions()) {
    const bool self_changed = it.self.shift.is_significant(it.self.risk);
    if (self_changed || it.total.shift.is_significant(it.total.risk)) {
      (self_changed ? page.functions : page.callers)
          .push_back(change_of(it.entry, it.self, it.total));
    }
  }
  sort_changes(page.functions, &FunctionChange::self, &FunctionChange::total);
  sort_changes(page.callers, &FunctionChange::total, &FunctionChange::self);
}

PageChange compare_totals(const std::string& name, const PageRuns& runs, double resolution,
                          double risk) {
  Series totals = runs.zeros();
  for (Index node = 0; node < runs.nodes().size(); ++node) {
    runs.add_to(totals, node);
  }
  PageChange page{.name = name, .runs = runs.runs_of(totals)};
  page.runs_before = page.runs.before.size();
  page.runs_after = page.runs.after.size();
  // A slower machine and a build that is slower all over look the same, so no speed is taken out.
  const Noise noise(page.runs_before, page.runs_after, resolution);
  page.total = noise.shift(totals).change(risk);
  page.sensitivity = noise.sensitivity(totals, risk);
  return page;
}

/// The changes of functions, summed over pages.
class FunctionSums {
 public:
  void add(const PageRuns& runs) {
    for (const PageRuns::Function& function : runs.functions()) {
      Row& row = rows_[function.id];
      row.self += function.self.shift;
      row.total += function.total.shift;
    }
  }

  [[nodiscard]] std::vector<FunctionChange> changes(std::span<const ComparedFunction> functions,
                                                    double risk) const {
    RiskShares of_self, of_total;
    for (const auto& [id, row] : rows_) {
      of_self.add(functions[id].origin, row.self.size());
      of_total.add(functions[id].origin, row.total.size());
    }
    std::vector<FunctionChange> changes;
    changes.reserve(rows_.size());
    for (const auto& [id, row] : rows_) {
      const Origin origin = functions[id].origin;
      changes.push_back(change_of(functions[id].entry,
                                  {row.self, risk * of_self.share(origin, row.self.size())},
                                  {row.total, risk * of_total.share(origin, row.total.size())}));
    }
    sort_changes(changes, &FunctionChange::self, &FunctionChange::total);
    return changes;
  }

 private:
  struct Row {
    Shift self, total;
  };
  std::map<Index, Row> rows_;
};

}  // namespace

void Comparer::add(Side side, Digest digest) {
  const std::vector<Index> nodes = tree_.add_paths(digest.tree);
  system_libraries_.merge(digest.system_libraries);
  for (auto& [name, leaves] : digest.pages) {
    for (auto& [node, weight] : leaves) {
      node = nodes[node];
    }
    Pages& pages = side == Side::before ? before_ : after_;
    PageRecord& page = pages.try_emplace(name.id, PageRecord{name}).first->second;
    page.runs.push_back(std::move(leaves));
    page.resolution = std::max(page.resolution, digest.resolution);
  }
}

void Comparer::pair_pages(Comparison& comparison) {
  const auto has_one_file = [](const Pages& pages) {
    return !pages.empty() && pages.begin()->first.file == pages.rbegin()->first.file;
  };
  // What is alone on each side pairs, whatever its name.
  const bool files_are_alone = has_one_file(before_) && has_one_file(after_);
  const bool pages_are_alone = before_.size() == 1 && after_.size() == 1;
  const auto title_of = [&](const PageName& name) {
    return name.title_lacks_file && !files_are_alone ? name.id.file + "/" + name.title : name.title;
  };
  std::set<const PageRecord*> paired;
  for (const auto& [own_id, after] : after_) {
    PageId id = own_id;
    id.file = files_are_alone ? before_.begin()->first.file : id.file;
    if (const auto before = pages_are_alone ? before_.begin() : before_.find(id);
        before != before_.end()) {
      pairs_.push_back({title_of(after.name), &before->second, &after});
      paired.insert(&before->second);
    } else {
      comparison.only_after.push_back(title_of(after.name));
    }
  }
  for (const auto& [id, before] : before_) {
    if (!paired.contains(&before)) {
      comparison.only_before.push_back(title_of(before.name));
    }
  }
  std::ranges::stable_sort(pairs_, {}, &Pair::name);
}

void Comparer::identify_functions() {
  const auto& nodes = tree_.nodes();
  const NameTable& names = tree_.names();
  std::vector<Presence> presence(names.size());
  for (const auto& [record, side] :
       {std::pair(&Pair::before, &Presence::before), std::pair(&Pair::after, &Presence::after)}) {
    std::vector<bool> is_seen(nodes.size());
    for (const Pair& pair : pairs_) {
      for (const CallTree::Leaves& run : (pair.*record)->runs) {
        for (auto [node, weight] : run) {
          for (; node != no_index && !is_seen[node]; node = nodes[node].parent) {
            is_seen[node] = presence[nodes[node].name].*side = true;
          }
        }
      }
    }
  }
  function_of_name_ = pair_functions(names, presence);
  // Folded stacks do not say what their frames are.
  const bool labels_are_code = std::ranges::none_of(nodes, [&](const CallTree::Node& node) {
    return names.kind(node.name) == NameKind::native ||
           names.kind(node.name) == NameKind::javascript;
  });
  for (Index name = 0; name < names.size(); ++name) {
    NameTable::Entry entry = names.entry(name);
    entry.kind = labels_are_code && entry.kind == NameKind::label ? NameKind::native : entry.kind;
    functions_.push_back(
        {entry, origin_of(entry, system_libraries_), is_wait_function(entry.name)});
  }
}

void Comparer::compare(Comparison& comparison, ThreadBudget& budget) {
  pair_pages(comparison);
  identify_functions();
  const double risk = 1 - comparison.confidence / 100;
  const double page_risk = risk / static_cast<double>(std::max<std::size_t>(pairs_.size(), 1));
  FunctionSums sums;
  std::atomic<bool> are_stacks_unlike = false;
  comparison.pages.resize(pairs_.size());
  // A few pages at a time, since their runs are large. They are summed in order.
  const std::size_t group_size = std::size_t{2} * budget.count();
  for (std::size_t first = 0; first < pairs_.size(); first += group_size) {
    std::vector<std::optional<PageRuns>> group(std::min(group_size, pairs_.size() - first));
    std::vector<std::vector<Cause>> causes(group.size());
    budget.for_each(group.size(), [&](std::size_t member) {
      const auto& [name, before, after] = pairs_[first + member];
      const double resolution = std::max(before->resolution, after->resolution);
      const PageRuns& runs =
          group[member].emplace(PageRuns::Source{tree_, function_of_name_, functions_, before->runs,
                                                 after->runs, resolution},
                                page_risk);
      PageChange& page = comparison.pages[first + member];
      page = compare_totals(name, runs, resolution, page_risk);
      list_changed_functions(runs, page);
      if (has_unlike_stacks(runs)) {
        are_stacks_unlike = true;
      }
      for (const Culprit& culprit : find_culprits(runs)) {
        causes[member].emplace_back(explain(runs, culprit)).page = name;
      }
    });
    for (std::size_t member = 0; member < group.size(); ++member) {
      sums.add(*group[member]);
      std::ranges::move(causes[member], std::back_inserter(comparison.causes));
    }
  }
  std::ranges::stable_sort(comparison.causes, std::greater(),
                           [](const Cause& it) { return it.change.difference(); });
  comparison.functions = sums.changes(functions_, risk);
  if (are_stacks_unlike) {
    comparison.report.warnings.push_back(
        {"unlike-stacks",
         "most of a page's stacks begin at other functions than before, so the total times of "
         "callers may not compare; record both sides in the same way"});
  }
}

}  // namespace symbolicate
