#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>

namespace symbolicate {

/// A member's name as a path that stays under any directory that it is joined to.
[[nodiscard]] std::string safe_relative_path(std::string_view name);
/// The last component of an input's path or URL; "profile" for standard input.
[[nodiscard]] std::string own_name(std::string_view input);

struct FileName {
  std::string stem;
  std::string extension;
};
/// "run/a.json.gz" is "run/a" and ".json": a final ".gz" is dropped.
[[nodiscard]] FileName split_extension(std::string_view path);

/// A profile's relative path, given without its extension, less any repeat number.
[[nodiscard]] std::string page_of(std::string stem);

/// Gives out each name once, even where letter case does not tell files apart.
class UniqueNames {
 public:
  /// The name itself, or with "-2", "-3" and so on before its extension.
  [[nodiscard]] std::string take(const FileName& name);

 private:
  std::unordered_set<std::string> taken_;
  /// How many numbers each stem and extension has tried, so that none is tried again.
  std::map<std::pair<std::string, std::string>, std::size_t> repeats_;
};

}  // namespace symbolicate
