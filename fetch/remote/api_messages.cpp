#include "fetch/remote/api_messages.h"

#include <algorithm>
#include <limits>

#include "base/json/writer.h"
#include "base/text.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

constexpr std::size_t max_quoted_size = 200;

/// A server's words, fit for a report.
std::string quoted(json::Value text) { return printable(text.text().substr(0, max_quoted_size)); }

/// Frames are matched by position, so a list of another length cannot be trusted at all.
std::vector<json::Value> exactly(std::size_t count, json::Value list, const std::string& what) {
  auto elements = list.elements();
  if (elements.size() != count) {
    throw Error("it has " + std::to_string(elements.size()) + " " + what + " for the " +
                std::to_string(count) + " that were sent");
  }
  return elements;
}

/// Servers differ in the letter case in which they repeat an id.
json::Value entry_of(json::Value by_module, const ModuleId& module) {
  const std::string wanted = module.debug_name + "/" + module.debug_id;
  for (const auto& [key, value] : by_module.members()) {
    const std::string text = "\"" + std::string(key) + "\"";
    if (equals_ignoring_case(json::Value(text).text(), wanted)) {
      return value;
    }
  }
  return {};
}

SymbolFrame read_place(json::Value place, const std::string& function, StringTable& strings) {
  const std::string file = place["file"].text();
  const auto line = place["line"].unsigned_integer().value_or(0);
  return {strings.intern(function), file.empty() ? no_index : strings.intern(file),
          line <= std::numeric_limits<std::uint32_t>::max() ? static_cast<std::uint32_t>(line) : 0};
}

void read_v5_frame(json::Value frame, std::uint64_t address, Symbols& symbols) {
  if (const auto offset = frame["module_offset"]; offset && parse_hex(offset.text()) != address) {
    throw Error("it has " + quoted(offset) + " where " + to_hex(address) + " was sent");
  }
  const std::string function = frame["function"].text();
  if (function.empty()) {
    return;
  }
  std::vector<SymbolFrame> frames;
  for (const auto inlined : frame["inlines"].elements()) {
    const std::string name = inlined["function"].text();
    frames.push_back(read_place(inlined, name.empty() ? "<name omitted>" : name, symbols.strings));
  }
  frames.push_back(read_place(frame, function, symbols.strings));
  const auto offset = parse_hex(frame["function_offset"].text()).value_or(0);
  symbols.add(address, address - std::min(offset, address),
              parse_hex(frame["function_size"].text()).value_or(0), frames);
}

/// "function (in module)", or "0x1a2b (in module)" where there is no symbol.
void read_v4_frame(json::Value frame, std::uint64_t address, Symbols& symbols) {
  const std::string text = frame.is_string() ? frame.text() : "";
  const auto function = std::string_view(text).substr(0, text.rfind(" (in "));
  if (!function.empty() && !(function.starts_with("0x") && parse_hex(function))) {
    const SymbolFrame only{symbols.strings.intern(function)};
    symbols.add(address, address, 0, {&only, 1});
  }
}

Miss read_miss(json::Value module_errors) {
  const auto errors = module_errors.elements();
  if (errors.empty()) {
    return {ModuleStatus::missing, "the server has no symbols for it"};
  }
  Miss miss{ModuleStatus::missing, "the server says: " + quoted(errors[0]["message"])};
  // Our own server names an error by the module's status there.
  for (const auto status : {ModuleStatus::corrupt, ModuleStatus::unreachable}) {
    miss.status = errors[0]["name"].text() == to_string(status) ? status : miss.status;
  }
  return miss;
}

}  // namespace

std::string write_api_request(ApiVersion version, std::span<const ApiQuestion> questions) {
  json::Writer out;
  out.begin_object();
  if (version == ApiVersion::v5) {
    out.key("jobs").begin_array().begin_object();
  } else {
    out.key("version").integer(4);
  }
  out.key("memoryMap").array(questions, [&](const ApiQuestion& question) {
    out.begin_array().string(question.module->debug_name).string(question.module->debug_id);
    out.end_array();
  });
  std::size_t index = 0;
  out.key("stacks").array(questions, [&](const ApiQuestion& question) {
    out.array(question.addresses, [&](std::uint64_t address) {
      out.begin_array().integer(index).integer(address).end_array();
    });
    ++index;
  });
  if (version == ApiVersion::v5) {
    out.end_object().end_array();
  }
  return std::string(out.end_object().text());
}

std::vector<ApiAnswer> read_api_reply(ApiVersion version, json::Value reply,
                                      std::span<const ApiQuestion> questions) {
  const bool is_v5 = version == ApiVersion::v5;
  const auto job = is_v5 ? exactly(1, reply["results"], "results")[0] : reply;
  const auto stacks =
      exactly(questions.size(), job[is_v5 ? "stacks" : "symbolicatedStacks"], "stacks");
  const auto known_modules = job["knownModules"].elements();

  std::vector<ApiAnswer> answers;
  for (std::size_t i = 0; i < questions.size(); ++i) {
    const auto& [module, addresses] = questions[i];
    const auto frames = exactly(addresses.size(), stacks[i], "frames");
    Symbols symbols;
    for (std::size_t j = 0; j < addresses.size(); ++j) {
      (is_v5 ? read_v5_frame : read_v4_frame)(frames[j], addresses[j], symbols);
    }
    const auto found =
        i < known_modules.size() ? known_modules[i] : entry_of(job["found_modules"], *module);
    if (found ? found.is_true() : !symbols.found.empty()) {
      answers.emplace_back(std::move(symbols));
    } else {
      answers.emplace_back(read_miss(entry_of(job["module_errors"], *module)));
    }
  }
  return answers;
}

std::string api_refusal(json::Value reply) {
  return quoted(reply["error"] ? reply["error"] : reply["title"]);
}

}  // namespace symbolicate
