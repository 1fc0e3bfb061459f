#include "symbolicator/analyses/show/choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/text.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

/// " (in libxul.so)" or " (in table.js:12)", which tells it from its namesakes; or empty.
std::string place_of(const FunctionKey& key, bool is_whole) {
  std::string home = key.script.empty() ? key.library : key.script;
  home = is_whole ? home : std::string(base_name(home));
  return home.empty()
             ? ""
             : fmt::format(" (in {}{})", home, key.line == 0 ? "" : ":" + std::to_string(key.line));
}

}  // namespace

FunctionChoice::FunctionChoice(std::string wanted) : wanted_(std::move(wanted)) {
  if (wanted_.empty()) {
    throw UsageError("no function is named");
  }
  try {
    pattern_ = compile_pattern("function", wanted_);
  } catch (const UsageError&) {
    pattern_ = nullptr;
  }
}

Match FunctionChoice::match(const FunctionKey& key, std::string_view recorded) const {
  std::string_view rest = wanted_;
  if (recorded == wanted_ ||
      (consume_prefix(rest, key.name) &&
       (rest.empty() || rest == place_of(key, false) || rest == place_of(key, true)))) {
    return Match::whole;
  }
  // A lambda's name goes on after the parameters of the function that it is in.
  if (key.name.starts_with(wanted_ + "(") && !contains(key.name, ")::")) {
    return Match::without_parameters;
  }
  return pattern_ && pattern_(key.name) ? Match::pattern : Match::none;
}

void FunctionChoice::require_one(const std::map<FunctionKey, double>& found,
                                 double coverage) const {
  constexpr std::size_t most_listed = 8;
  if (found.empty()) {
    throw UsageError(fmt::format(
        "no sampled function is called \"{}\"{}{}", wanted_,
        pattern_ ? ", or matches it" : ", which is no regular expression",
        coverage < 100 ? fmt::format("; {:.0f}% of the frames have no name, for want of symbols",
                                     std::ceil(100 - coverage))
                       : ""));
  }
  if (found.size() == 1) {
    return;
  }
  std::vector<std::pair<FunctionKey, double>> ranked(found.begin(), found.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& it) { return it.second; });
  std::string list;
  for (const auto& entry : ranked | std::views::take(most_listed)) {
    const FunctionKey& key = entry.first;
    const auto namesakes = [&](bool by_place) {
      return std::ranges::count_if(found, [&](const auto& it) {
        return it.first.name == key.name &&
               (!by_place || place_of(it.first, false) == place_of(key, false));
      });
    };
    list += fmt::format("{}\"{}{}\"", list.empty() ? "" : ", ", key.name,
                        namesakes(false) > 1 ? place_of(key, namesakes(true) > 1) : "");
  }
  throw UsageError(fmt::format("\"{}\" matches {} functions; name one: {}{}", wanted_, found.size(),
                               list, found.size() > most_listed ? ", ..." : ""));
}

}  // namespace symbolicate
