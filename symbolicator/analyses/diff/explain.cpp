#include <algorithm>
#include <map>

#include "symbolicator/analyses/diff/causes.h"

namespace symbolicate {
namespace {

/// The call of the culprit under which most of its rise is.
Index heaviest_call(const PageRuns& page, const Culprit& culprit) {
  const auto rise_under = [&](Index call) {
    double rise = 0;
    for (auto node = std::ranges::lower_bound(culprit.nodes, call);
         node != culprit.nodes.end() && *node < page.nodes()[call].end; ++node) {
      rise += page.nodes()[*node].rise;
    }
    return rise;
  };
  std::vector<Index> calls = page.functions()[culprit.function].nodes;
  // Code without a name is blamed for its own time alone, wherever it is on the stack.
  if (page.functions()[culprit.function].entry.kind == NameKind::address) {
    return std::ranges::max(culprit.nodes, {}, [&](Index it) { return page.nodes()[it].rise; });
  }
  std::erase_if(calls, [&](Index call) { return !page.nodes()[call].is_outermost; });
  return *std::ranges::max_element(calls, {}, rise_under);
}

/// What a culprit calls, merged over all its calls, and without frames that have no name.
class Callees {
 public:
  Callees(const PageRuns& page, const Culprit& culprit) : page_(page) {
    std::map<std::pair<Index, Index>, Index> known;
    std::map<Index, Index> row_of_node;
    page.for_each_node_under(culprit.function, [&](Index node) {
      const PageRuns::Node& own = page.nodes()[node];
      Index row = own.function == culprit.function ? 0 : row_of_node[own.parent];
      if (own.function != culprit.function &&
          page.function_at(node).entry.kind != NameKind::address) {
        const auto [entry, is_new] =
            known.try_emplace({row, own.function}, static_cast<Index>(rows_.size()));
        if (is_new) {
          rows_.push_back({row, own.function});
        }
        row = entry->second;
      }
      row_of_node[node] = row;
      rows_[row].rise += std::ranges::binary_search(culprit.nodes, node) ? own.rise : 0;
    });
    for (std::size_t row = rows_.size(); row-- > 1;) {
      Row& caller = rows_[rows_[row].caller];
      caller.rise += rows_[row].rise;
      caller.largest_callee = std::max(caller.largest_callee, rows_[row].rise);
    }
  }

  /// The direct callees that grew most, and those further down at which a rise ends or divides.
  [[nodiscard]] std::vector<Growth> growths() const {
    constexpr std::size_t most = 4;
    std::vector<Row> chosen(rows_.begin() + 1, rows_.end());
    std::erase_if(chosen, [&](const Row& row) {
      const bool passes_it_on = row.caller != 0 && row.largest_callee > 0.75 * row.rise;
      // How the system's code does its work is no concern of its caller.
      const bool is_inner_working =
          row.caller != 0 && is_system(row) && is_system(rows_[row.caller]);
      return passes_it_on || is_inner_working || row.rise < 0.1 * rows_.front().rise;
    });
    std::ranges::stable_sort(chosen, std::greater(), &Row::rise);
    std::vector<Growth> growths;
    for (const Row& row : chosen) {
      const NameTable::Entry& entry = page_.functions()[row.function].entry;
      if (growths.size() < most && std::ranges::count(growths, entry.name, &Growth::name) == 0) {
        growths.push_back({std::string(entry.name), std::string(entry.library), row.rise});
      }
    }
    return growths;
  }

 private:
  struct Row {
    Index caller = no_index;
    Index function = no_index;
    double rise = 0;
    double largest_callee = 0;
  };

  [[nodiscard]] bool is_system(const Row& row) const {
    return page_.functions()[row.function].origin == Origin::system;
  }

  const PageRuns& page_;
  std::vector<Row> rows_{Row{}};
};

}  // namespace

Cause explain(const PageRuns& page, const Culprit& culprit) {
  const NameTable::Entry& entry = page.functions()[culprit.function].entry;
  Cause cause{.name = std::string(entry.name),
              .library = std::string(entry.library),
              .script = std::string(entry.script),
              .change = page.noise().shift(culprit.values).change(culprit.risk),
              .runs = page.runs_of(culprit.values),
              .below = Callees(page, culprit).growths()};
  const PageRuns::Function* caller = nullptr;
  for (Index node = heaviest_call(page, culprit); node != no_index;
       node = page.nodes()[node].parent) {
    const PageRuns::Function& function = page.function_at(node);
    // A script is nearer to its author than the engine that runs it.
    if (!cause.path.empty() && is_own(function.origin) &&
        (caller == nullptr || function.origin < caller->origin)) {
      caller = &function;
    }
    cause.path.emplace_back(function.entry.name);
  }
  std::ranges::reverse(cause.path);
  cause.caller = caller == nullptr ? "" : caller->entry.name;
  return cause;
}

}  // namespace symbolicate
