#include "symbolicator/analyses/show/close_up.h"

#include <algorithm>
#include <optional>
#include <set>

namespace symbolicate {
namespace {

void add_cost(Costs::Row& sum, const Costs::Row& part) {
  sum.self += part.self;
  sum.total += part.total;
}

class CloseLook {
 public:
  CloseLook(const Profile& profile, std::size_t input, const FunctionChoice& choice)
      : profile_(profile), input_(input), choice_(choice) {}

  CloseUps run(std::string_view metric) {
    Weigher weigher(profile_, metric);
    IndexedVector<StackTableIndex, std::map<StackIndex, double>> weights(
        profile_.stack_tables.size());
    CloseUps found{.metric = weigher.metric()};
    for (const Thread& thread : profile_.threads) {
      for (const auto& [stack, weight] : weigher.self_weights(thread)) {
        weights[thread.stack_table][stack] += weight;
        found.all += weight;
      }
    }
    for (const StackTableIndex table : weights.indices()) {
      table_ = &profile_.stack_tables[table];
      for (const auto& [stack, weight] : weights[table]) {
        add_sample(stack, weight, found);
      }
    }
    return found;
  }

 private:
  struct Known {
    FunctionKey key;
    Match match;
  };
  struct Call {
    const FrameRow* frame;
    const Known* function;
  };

  const Known& known(const FrameRow& frame) {
    const auto [entry, is_new] = known_.try_emplace(
        {frame.function, frame.function ? LibraryIndex() : frame.address.library(),
         frame.function_line});
    if (is_new) {
      FunctionKey key = key_of(profile_, frame);
      if (FunctionKey folded = comparable(key); folded.kind == NameKind::address) {
        key = std::move(folded);
      }
      const Match match = choice_.match(
          key, frame.function ? profile_.functions.name_of(frame.function) : key.name);
      entry->second = {std::move(key), match};
    }
    return entry->second;
  }

  void add_sample(StackIndex stack, double weight, CloseUps& found) {
    calls_.clear();
    for (; stack; stack = table_->stacks[stack].prefix) {
      const FrameRow& frame = table_->frame_of(stack);
      calls_.push_back({&frame, &known(frame)});
    }
    std::set<const CloseUp*> seen;
    for (const Call& call : calls_) {
      if (call.function->match > found.match) {
        found.match = call.function->match;
        found.functions.clear();
        seen.clear();
      }
      if (found.match != Match::none && call.function->match == found.match) {
        if (CloseUp& sums = found.functions[call.function->key]; seen.insert(&sums).second) {
          // Of many that match, only their weights are ever told.
          constexpr std::size_t most_in_detail = 1;
          sums.cost.total += weight;
          if (found.functions.size() <= most_in_detail) {
            add_calls_of(call.function->key, weight, sums);
          }
        }
      }
    }
  }

  /// The function next to a call, going by `step`. A script's neighbour is the next with a name.
  [[nodiscard]] std::optional<std::string_view> neighbour(std::size_t at, int step) const {
    const FunctionKey& own = calls_[at].function->key;
    for (at += static_cast<std::size_t>(step); at < calls_.size();
         at += static_cast<std::size_t>(step)) {
      const FunctionKey& key = calls_[at].function->key;
      if (key.kind != NameKind::address || own.kind != NameKind::javascript) {
        return key == own ? std::nullopt : std::optional<std::string_view>(key.name);
      }
    }
    return std::nullopt;
  }

  /// `calls_` is a sample's stack, innermost first.
  void add_calls_of(const FunctionKey& key, double weight, CloseUp& sums) const {
    std::set<const double*> counted;
    const auto count_once = [&](double& sum) { sum += counted.insert(&sum).second ? weight : 0; };
    bool is_running = true;  // No real call, only inlined ones, lies between it and the sample.
    for (std::size_t at = 0; at < calls_.size(); ++at) {
      const FrameRow& frame = *calls_[at].frame;
      if (calls_[at].function->key == key) {
        sums.cost.self += at == 0 ? weight : 0;
        if (const auto caller = neighbour(at, 1)) {
          count_once(sums.callers[std::string(*caller)]);
        }
        if (const auto callee = neighbour(at, -1)) {
          count_once(sums.callees[std::string(*callee)]);
        }
        if (frame.line != 0) {
          Costs::Row& line = sums.lines[{source_file_of(profile_, frame), frame.line}];
          line.self += at == 0 ? weight : 0;
          count_once(line.total);
        }
        if (SampledCode::Place* const place = place_of(frame, sums)) {
          place->self += is_running && !counted.contains(&place->total) ? weight : 0;
          count_once(place->total);
        }
      }
      is_running = is_running && frame.inline_depth > 0;
    }
  }

  SampledCode::Place* place_of(const FrameRow& frame, CloseUp& sums) const {
    const auto address = frame.address.as_relative();
    if (!address || !frame.symbol) {
      return nullptr;
    }
    const NativeSymbol& symbol = table_->symbols[frame.symbol];
    const ModuleId& module = profile_.libraries[frame.address.library()].id;
    const auto [code, is_new] =
        sums.code.try_emplace({module.debug_name, module.debug_id, symbol.start.value()});
    if (is_new) {
      code->second = {module, input_, symbol.size};
    }
    SampledCode::Place& place = code->second.places[*address];
    place.line = frame.line;
    return &place;
  }

  const Profile& profile_;
  std::size_t input_;
  const FunctionChoice& choice_;
  std::map<std::tuple<FunctionIndex, LibraryIndex, std::uint32_t>, Known> known_;
  const StackTable* table_ = nullptr;
  std::vector<Call> calls_;
};

}  // namespace

void CloseUp::add(const CloseUp& other) {
  add_cost(cost, other.cost);
  for (const auto& [name, value] : other.callers) {
    callers[name] += value;
  }
  for (const auto& [name, value] : other.callees) {
    callees[name] += value;
  }
  for (const auto& [line, own] : other.lines) {
    add_cost(lines[line], own);
  }
  for (const auto& [range, own] : other.code) {
    SampledCode& sum =
        code.try_emplace(range, SampledCode{own.module, own.input, own.size}).first->second;
    for (const auto& [address, place] : own.places) {
      add_cost(sum.places[address], place);
      sum.places[address].line = place.line;
    }
  }
}

void CloseUps::add(const CloseUps& other) {
  adopt_metric(metric, other.metric);
  all += other.all;
  if (other.match > match) {
    match = other.match;
    functions.clear();
  }
  for (const auto& [key, own] : other.functions) {
    if (other.match == match) {
      functions[key].add(own);
    }
  }
}

CloseUps look_closely(const Profile& profile, std::size_t input, std::string_view metric,
                      const FunctionChoice& choice) {
  return CloseLook(profile, input, choice).run(metric);
}

}  // namespace symbolicate
