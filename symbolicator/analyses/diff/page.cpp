#include "symbolicator/analyses/diff/page.h"

#include <algorithm>
#include <utility>

namespace symbolicate {
namespace {

/// The part of a comparison's tree that one page has, with threads joined and functions paired.
class PageTreeBuilder {
 public:
  struct Call {
    Index parent;
    Index function;  ///< In `ids`.
    bool operator==(const Call&) const = default;
  };

  explicit PageTreeBuilder(const PageRuns::Source& source) : source_(source) {}

  /// None for a node that is no frame.
  Index call_of(Index node) {
    const auto& nodes = source_.tree.nodes();
    Index call = no_index;
    for (; is_frame(node) && (call = known_call(node)) == no_index; node = nodes[node].parent) {
      unseen_.push_back(node);
    }
    for (; !unseen_.empty(); unseen_.pop_back()) {
      const Index own = unseen_.back();
      const Index id = source_.function_of_name[nodes[own].name];
      const Index function = intern_row(ids, id_finder_, id, hash_of(id));
      call = intern_row(calls, call_finder_, {call, function}, hash_of(call, function));
      intern_row(calls_of_nodes_, node_finder_, {own, call}, hash_of(own));
    }
    return call;
  }

  std::vector<Call> calls;
  std::vector<Index> ids;

 private:
  [[nodiscard]] bool is_frame(Index node) const {
    return source_.tree.names().kind(source_.tree.nodes()[node].name) != NameKind::group;
  }

  [[nodiscard]] Index known_call(Index node) const {
    const Index row = node_finder_.find(
        hash_of(node), [&](Index it) { return calls_of_nodes_[it].first == node; });
    return row == no_index ? no_index : calls_of_nodes_[row].second;
  }

  const PageRuns::Source& source_;
  std::vector<std::pair<Index, Index>> calls_of_nodes_;
  std::vector<Index> unseen_;
  RowFinder id_finder_, call_finder_, node_finder_;
};

}  // namespace

PageRuns::PageRuns(const Source& source, double risk)
    : runs_before_(source.before.size()),
      runs_(source.before.size() + source.after.size()),
      noise_(source.before.size(), source.after.size(), source.resolution) {
  build_tree(source);
  test_functions(risk);
}

void PageRuns::build_tree(const Source& source) {
  PageTreeBuilder builder(source);
  std::vector<std::vector<Weight>> weights;
  for (Index run = 0; run < runs_; ++run) {
    for (const auto& [node, value] :
         run < runs_before_ ? source.before[run] : source.after[run - runs_before_]) {
      const Index call = builder.call_of(node);
      weights.resize(builder.calls.size());
      weights[call].push_back({run, value});
    }
  }
  for (const Index id : builder.ids) {
    functions_.push_back({source.functions[id], id});
  }
  const auto& calls = builder.calls;
  std::vector<Index> sizes(calls.size(), 1);
  for (std::size_t call = calls.size(); call-- > 0;) {
    if (calls[call].parent != no_index) {
      sizes[calls[call].parent] += sizes[call];
    }
  }
  nodes_.resize(calls.size());
  weights_.resize(calls.size());
  std::vector<Index> places(calls.size()), next_places(calls.size());
  Index next_root = 0;
  for (std::size_t call = 0; call < calls.size(); ++call) {
    const auto [parent, function] = calls[call];
    Index& next = parent == no_index ? next_root : next_places[parent];
    const Index place = places[call] = std::exchange(next, next + sizes[call]);
    next_places[call] = place + 1;
    nodes_[place] = {parent == no_index ? no_index : places[parent], function, place + sizes[call]};
    weights_[place] = std::move(weights[call]);
  }
  std::vector<Index> outermost_ends(functions_.size());
  for (Index place = 0; place < nodes_.size(); ++place) {
    Node& node = nodes_[place];
    node.is_outermost = place >= outermost_ends[node.function];
    outermost_ends[node.function] = std::max(outermost_ends[node.function], node.end);
    functions_[node.function].nodes.push_back(place);
    for (const auto [run, value] : weights_[place]) {
      node.rise += run < runs_before_ ? -value / static_cast<double>(runs_before_)
                                      : value / static_cast<double>(runs_ - runs_before_);
    }
  }
}

void PageRuns::test_functions(double risk) {
  std::vector<Series> self(functions_.size(), zeros());
  std::vector<Series> total = self;
  // From the last node back, a node's callees are complete before it: one sum for each depth.
  std::vector<std::pair<Index, Series>> open;
  for (auto place = static_cast<Index>(nodes_.size()); place-- > 0;) {
    const Node& node = nodes_[place];
    if (open.empty() || open.back().first != place) {
      open.emplace_back(place, zeros());
    }
    Series sums = std::move(open.back().second);
    open.pop_back();
    add_to(sums, place);
    add_to(self[node.function], place);
    if (node.is_outermost) {
      std::ranges::transform(total[node.function], sums, total[node.function].begin(), std::plus());
    }
    if (!open.empty() && open.back().first == node.parent) {
      std::ranges::transform(open.back().second, sums, open.back().second.begin(), std::plus());
    } else {
      open.emplace_back(node.parent, std::move(sums));
    }
  }
  noise_.learn(self, total);
  for (const auto& [test, values] :
       {std::pair(&Function::self, &self), std::pair(&Function::total, &total)}) {
    RiskShares shares;
    for (std::size_t row = 0; row < functions_.size(); ++row) {
      Function& function = functions_[row];
      (function.*test).shift = noise_.shift((*values)[row]);
      shares.add(function.origin, (function.*test).shift.size());
    }
    for (Function& function : functions_) {
      (function.*test).risk = risk * shares.share(function.origin, (function.*test).shift.size());
    }
  }
}

void PageRuns::add_to(Series& sums, Index node) const {
  for (const auto [run, value] : weights_[node]) {
    sums[run] += value;
  }
}

Runs PageRuns::runs_of(const Series& values) const {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(runs_before_);
  return {{values.begin(), middle}, {middle, values.end()}};
}

void RiskShares::add(Origin origin, double size) {
  all_ += size;
  scripts_ += origin == Origin::own_script ? size : 0;
  code_ += origin == Origin::own_code ? size : 0;
}

double RiskShares::share(Origin origin, double size) const {
  if (size == 0) {
    return 0;
  }
  const double own = scripts_ > 0 ? scripts_ : code_;
  const bool is_favoured = origin == (scripts_ > 0 ? Origin::own_script : Origin::own_code);
  return own == 0 ? size / all_ : (size / all_ + (is_favoured ? size / own : 0)) / 2;
}

}  // namespace symbolicate
