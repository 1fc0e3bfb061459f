#include "model/names/jit_name.h"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "base/scan.h"

namespace symbolicate {
namespace {

struct ScriptName {
  std::string_view function{};
  std::string_view script{};
  std::string_view tier{};
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

/// Takes the first of the prefixes that `text` has, and gives what it means.
std::optional<std::string_view> take_meaning(
    std::string_view& text,
    std::initializer_list<std::pair<std::string_view, std::string_view>> prefixes) {
  for (const auto& [prefix, meaning] : prefixes) {
    if (consume_prefix(text, prefix)) {
      return meaning;
    }
  }
  return std::nullopt;
}

/// Splits ":LINE" or ":LINE:COLUMN" off the script. False if it has neither.
bool split_position(ScriptName& name) {
  for (int numbers = 0; numbers < 2; ++numbers) {
    std::string_view rest = name.script;
    const auto number = take_last_decimal(rest);
    if (!number || *number > UINT32_MAX || !consume_suffix(rest, ":")) {
      return numbers > 0;
    }
    name.script = rest;
    name.column = std::exchange(name.line, static_cast<std::uint32_t>(*number));
  }
  return true;
}

std::optional<ScriptName> parse_v8(std::string_view text) {
  if (!take_meaning(text, {{"JS:", ""},
                           {"LazyCompile:", ""},
                           {"Function:", ""},
                           {"InterpretedFunction:", ""},
                           {"Script:", ""},
                           {"Eval:", ""}})) {
    return std::nullopt;
  }
  ScriptName name;
  name.tier =
      take_meaning(text,
                   {{"~", "interpreter"}, {"^", "baseline"}, {"+", "maglev"}, {"*", "turbofan"}})
          .value_or("");
  consume_prefix(text, "'");
  // Both a name ("get size") and a path may have spaces.
  const std::size_t path = text.find(" /");
  const std::size_t space = path != std::string_view::npos ? path : text.rfind(' ');
  if (space == std::string_view::npos) {
    return std::nullopt;
  }
  name.function = text.substr(0, space);
  name.script = text.substr(space + 1);
  return split_position(name) ? std::optional(name) : std::nullopt;
}

std::optional<ScriptName> parse_spidermonkey(std::string_view text) {
  const auto tier = take_meaning(text, {{"Ion: ", "ion"},
                                        {"Baseline: ", "baseline"},
                                        {"BaselineInterpreter: ", "blinterp"},
                                        {"Interpreter: ", "interpreter"}});
  if (!tier) {
    return std::nullopt;
  }
  const auto script = take_last_parentheses(text);
  ScriptName name{script ? text : "", script.value_or(text), *tier};
  return split_position(name) ? std::optional(name) : std::nullopt;
}

std::optional<ScriptName> parse_python(std::string_view text) {
  if (!consume_prefix(text, "py::")) {
    return std::nullopt;
  }
  const std::string_view function = take_until(text, ':');
  return ScriptName{function, text};
}

}  // namespace

FrameRow jit_frame(std::string_view name, Address address, FunctionTable& functions) {
  for (const auto parse : {parse_v8, parse_spidermonkey, parse_python}) {
    if (const auto parsed = parse(name)) {
      // Only its position tells a function without a name from its neighbours.
      const std::string function =
          parsed->function.empty() ? fmt::format("(anonymous) {}:{}:{}", base_name(parsed->script),
                                                 parsed->line, parsed->column)
                                   : std::string(parsed->function);
      return {.function = functions.add_script(function, parsed->script),
              .file = functions.names.intern_if_any(parsed->script),
              .address = address,
              .function_line = parsed->line,
              .function_column = parsed->column,
              .implementation = functions.names.intern_if_any(parsed->tier)};
    }
  }
  return {.function = functions.add_native(name, address.library()), .address = address};
}

}  // namespace symbolicate
