#include <algorithm>
#include <array>

#include "base/text.h"
#include "model/names/decorations.h"
#include "model/names/stable_name.h"

namespace symbolicate {
namespace {

using Choices = std::initializer_list<std::string_view>;

bool consume_any_prefix(std::string_view& text, Choices prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return consume_prefix(text, prefix); });
}

bool consume_any_suffix(std::string_view& text, Choices suffixes) {
  const auto* found = std::ranges::find_if(
      suffixes, [&](auto suffix) { return text.size() > suffix.size() && text.ends_with(suffix); });
  text.remove_suffix(found == suffixes.end() ? 0 : found->size());
  return found != suffixes.end();
}

/// Without a last ":line" or ":line:column".
std::string_view without_position(std::string_view text) {
  for (int numbers = 0; numbers < 2; ++numbers) {
    const std::size_t colon = text.find_last_not_of("0123456789");
    if (colon == text.npos || colon == 0 || colon + 1 == text.size() || text[colon] != ':') {
      break;
    }
    text = text.substr(0, colon);
  }
  return text;
}

/// "JS:*fib app.js:4:13", where the star is the tier; "JS:fib-3-liftoff" for WebAssembly.
std::optional<std::string> stable_v8_name(std::string_view name) {
  if (!consume_any_prefix(
          name, {"JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"})) {
    return std::nullopt;
  }
  const bool has_tier = consume_any_prefix(name, {"*'", "+'", "*", "+", "^", "~"});
  if (consume_any_suffix(name, {"-liftoff", "-turbofan", "-turboshaft"})) {
    return std::string(name);
  }
  const std::string_view placeless = without_position(name);
  if (placeless.size() == name.size() && (!has_tier || name.empty())) {
    return std::nullopt;
  }
  return name.starts_with(' ')                          ? "(anonymous)" + std::string(name)
         : is_anonymous(name.substr(0, name.find(' '))) ? std::string(name)
                                                        : std::string(placeless);
}

/// "fib (app.js:4:13)" of SpiderMonkey and others, and the JVM's "Fib.of(Fib.java:4)".
std::optional<std::string> stable_placed_name(std::string_view name) {
  const std::size_t open = name.ends_with(')') ? name.rfind('(') : name.npos;
  if (open == name.npos || open == 0) {
    return std::nullopt;
  }
  const std::string_view place = name.substr(open + 1, name.size() - open - 2);
  const std::string_view file = without_position(place);
  const bool is_file = contains(file, "/") || contains(file, "node:") || file == "self-hosted" ||
                       (contains(file, ".") && file.back() > '9' && !contains(file, " "));
  if (file.size() == place.size() || !is_file ||
      (name[open - 1] != ' ' && contains(name, "::") && !contains(name, ";::"))) {
    return std::nullopt;
  }
  const std::string_view function = name.substr(0, open);
  return is_anonymous(trim(function)) ? std::string(name)
                                      : std::string(function).append("(").append(file) + ")";
}

/// The JVM names a class that it generates by its address: "Fib$$Lambda$3/0x00007f0c.run".
std::string without_class_address(std::string_view name) {
  std::string out(name);
  for (const std::string_view kind : {"$$Lambda", "LambdaForm$", "$$InjectedInvoker"}) {
    const std::size_t start = out.find(kind);
    const std::size_t at = start == out.npos ? start : out.find_first_of("/.+", start);
    if (at != out.npos && at + 1 < out.size() && out[at + 1] >= '0' && out[at + 1] <= '9') {
      out.erase(at, out.find_first_not_of("0123456789abcdefx", at + 1) - at);
    }
  }
  return out;
}

}  // namespace

bool is_anonymous(std::string_view name) {
  constexpr auto stand_ins = std::to_array<std::string_view>(
      {"", "anonymous", "(anonymous)", "(anonymous function)", "<anonymous>", "<lambda>",
       "<listcomp>", "<dictcomp>", "<setcomp>", "<genexpr>", "{closure}"});
  // SpiderMonkey calls each closure within `f` "f/<".
  return name.ends_with('<') || std::ranges::count(stand_ins, name) > 0;
}

std::optional<std::string> without_jit_decorations(std::string_view name) {
  if (auto v8 = stable_v8_name(name)) {
    return v8;
  }
  const std::string_view whole = name;
  // The profilers of the JVM.
  if (consume_any_suffix(name, {"_[j]", "_[i]", "_[0]", "_[1]"})) {
    name = without_position(name);
  }
  // .NET.
  if (name.ends_with(']')) {
    consume_any_suffix(name,
                       {"[QuickJitted]", "[OptimizedTier1]", "[OptimizedTier1OSR]", "[Optimized]",
                        "[MinOptJitted]", "[InstrumentedTier]", "[InstrumentedTierOptimized]",
                        "[ReadyToRun]", "[PreJIT]", "[Tier0]", "[Tier1]", "[Tier-0]", "[Tier-1]"});
  }
  // SpiderMonkey. The same words begin labels, which have no position.
  if (std::string_view rest = name;
      consume_any_prefix(rest, {"Ion: ", "Baseline: ", "BaselineInterpreter: ", "Interpreter: "}) &&
      (stable_placed_name(rest) || without_position(rest) != rest)) {
    name = rest;
  }
  std::string text = without_class_address(name);
  if (auto placed = stable_placed_name(text)) {
    return placed;
  }
  return text == whole ? std::nullopt : std::optional(std::move(text));
}

}  // namespace symbolicate
