#include "symbolicator/analyses/xperf_io/allowlist.h"

#include <re2/re2.h>

#include <array>

#include "base/json/document.h"
#include "base/os/environment.h"
#include "base/scan.h"
#include "symbolicate/error.h"

namespace symbolicate::io {
namespace {

struct Rule {
  Rule(const char* wanted, const char* written)
      : pattern(wanted, RE2::Latin1), replacement(written) {}
  RE2 pattern;
  const char* replacement;
};

/// `text` with the value of each "%NAME%" that is set in the environment.
std::string expand_variables(std::string_view text) {
  std::string result(take_until(text, '%'));
  while (!text.empty()) {
    const bool is_closed = contains(text, "%");
    const std::string name(take_until(text, '%'));
    const auto value = is_closed ? environment_variable(name) : std::nullopt;
    result += value.value_or("%" + name + (is_closed ? "%" : ""));
    result += take_until(text, '%');
  }
  return result;
}

/// A list of paths may begin with "{profile}".
bool is_json(std::string_view text) {
  const std::string_view rest = trim(text.substr(text.empty() ? 0 : 1));
  return (text.starts_with('{') || text.starts_with('[')) &&
         (rest.empty() || contains("\"}]#/", rest.substr(0, 1)));
}

}  // namespace

std::string normalize_file_name(std::string_view name) {
  static const std::array<Rule, 12> rules{{
      {R"( \(x86\))", ""},
      {R"(^.*?profile\\)", R"({profile}\\)"},
      {R"(^.*?firefox\\)", R"({firefox}\\)"},
      {R"(^.*?desktop\\)", R"({desktop}\\)"},
      {R"(^.*?talos\\)", R"({talos}\\)"},
      {R"(\\installtime.*)", R"(\\{time})"},
      {R"(refetch.*)", R"(refetch\\{prefetch}.pf)"},
      {R"(\{\w{8}(-\w{4}){3}-\w{12}\})", "{uuid}"},
      {R"(talos\\tests\\tp5n\\.*)", R"(talos\\tests\\{tp5n_files})"},
      {R"(nvidia corporation\\3d vision\\.*)", "{nvidia_3d_vision}"},
      {R"(cltbld\.t-w732-ix-\d+\.\d+)", "{cltbld}"},
      {R"((venv\\lib\\site-packages\\)pip\\_vendor\\.*)", R"(\1{pip_vendor})"},
  }};
  std::string result = to_lower(name);
  for (const Rule& rule : rules) {
    RE2::GlobalReplace(&result, rule.pattern, rule.replacement);
  }
  return result;
}

void Allowlist::add(Buffer text) {
  std::string_view lines = trim(text.view());
  if (is_json(lines)) {
    if (lines.starts_with('[')) {
      throw Error("a JSON allowlist is an object whose keys are the names, not an array");
    }
    const json::Document document(std::move(text));
    if (document.cut_at()) {
      throw Error("the JSON is cut short");
    }
    for (const json::Member& member : document.root().members()) {
      // Its limits on counts and bytes are not enforced by Talos either.
      names_.insert(to_lower(json::Value({member.key.data() - 1, member.key.size() + 2}).text()));
    }
    return;
  }
  while (!lines.empty()) {
    if (is_json(trim(lines))) {
      throw Error("it has JSON below other lines; JSON cannot have comments or a title");
    }
    const std::string line = to_lower(expand_variables(trim(take_until(lines, '\n'))));
    std::string_view path = line;
    if (path.empty() || path.starts_with('#')) {
      continue;
    }
    if (consume_suffix(path, R"(\*\*)")) {
      trees_.emplace(path);
    } else if (consume_suffix(path, R"(\*)")) {
      folders_.emplace(path);
    } else {
      names_.insert(contains(path, "\\") ? line : "{firefox}\\" + line);
    }
  }
}

bool Allowlist::allows(std::string_view name) const {
  for (const std::string& form : {to_lower(name), normalize_file_name(name)}) {
    std::string_view path = form;
    if (names_.contains(path) || folders_.contains(path.substr(0, path.rfind('\\')))) {
      return true;
    }
    while (contains(path, "\\")) {
      path = path.substr(0, path.rfind('\\'));
      if (trees_.contains(path)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace symbolicate::io
