#include "symbolicator/output/names.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/bytes/file.h"
#include "base/text.h"
#include "fetch/remote/remote.h"

namespace symbolicate {

std::string safe_relative_path(std::string_view name) {
  // File systems allow 255 bytes; the rest is for an extension and a number.
  constexpr std::size_t max_component_size = 200;
  std::string slashed(name);
  std::ranges::replace(slashed, '\\', '/');
  std::string path;
  for (std::string_view rest = slashed; !rest.empty();) {
    const std::string_view part = take_until(rest, '/');
    const bool is_drive = path.empty() && part.size() == 2 && part[1] == ':';
    std::string component = printable(part);
    if (component.size() > max_component_size) {
      component = valid_utf8(component.substr(0, max_component_size));
    }
    if (is_safe_file_name(component) && !is_drive) {
      path = join_path(path, component);
    }
  }
  return path.empty() ? "profile" : storable_path(path);
}

std::string own_name(std::string_view input) {
  if (is_url(input)) {
    input = input.substr(0, input.find_first_of("?#"));
  }
  return std::string(base_name(safe_relative_path(input == "-" ? "" : input)));
}

FileName split_extension(std::string_view path) {
  path.remove_suffix(ends_with_ignoring_case(path, ".gz") && base_name(path).size() > 3 ? 3 : 0);
  const std::string_view name = base_name(path);
  const std::size_t dot = name.rfind('.');
  const std::size_t size = dot == std::string_view::npos || dot == 0 ? 0 : name.size() - dot;
  return {std::string(path.substr(0, path.size() - size)),
          std::string(path.substr(path.size() - size))};
}

std::string page_of(std::string stem) {
  static const RE2 of_a_harness(R"((^|[-/_.])((page)?cycle[-_]|iteration-|geckoProfile-)\d+)");
  // "run1.html" is a page, where it is the end of a URL; and "page-1" may well be one.
  static const std::string counted =
      R"((?:run|rep|repeat|repetition|replicate|iter|iteration|cycle|trial|try|attempt|round)[-_ .#]?\d+)";
  static const RE2 at_start("(?i)(^|/)" + counted + "($|[-/_ .])", RE2::Latin1);
  static const RE2 further_on("(?i)([-_ .])" + counted + "($|[-/_ ])", RE2::Latin1);
  static const RE2 alone(
      R"((?i)(^|/)(?:(?:profile|perf|perf\.data|trace|samples?|capture|out|result)[-_ .]?)?\d+($|/))",
      RE2::Latin1);
  const std::size_t size = stem.size();
  RE2::GlobalReplace(&stem, of_a_harness, "");
  RE2::GlobalReplace(&stem, at_start, "\\1");
  RE2::GlobalReplace(&stem, further_on, "\\2");
  // A bare number is a page's, if the repeats are named otherwise.
  if (stem.size() == size) {
    RE2::Replace(&stem, alone, "\\1");
  }
  stem.erase(stem.find_last_not_of('/') + 1);
  stem.erase(0, stem.find_first_not_of("-/_."));
  return stem.empty() ? "profile" : stem;
}

std::string UniqueNames::take(const FileName& name) {
  std::string candidate = name.stem + name.extension;
  std::size_t& repeats = repeats_[{without_letter_case(name.stem), to_lower(name.extension)}];
  while (!taken_.insert(without_letter_case(candidate)).second) {
    candidate = fmt::format("{}-{}{}", name.stem, ++repeats + 1, name.extension);
  }
  return candidate;
}

}  // namespace symbolicate
