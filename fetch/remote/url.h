#pragma once

#include <string>
#include <string_view>

namespace symbolicate {

/// `base` with `path`, which is already encoded, added before its query.
[[nodiscard]] std::string join_url(std::string_view base, std::string_view path);
/// `url` without `suffix`, if its path ends in that.
[[nodiscard]] std::string remove_path_suffix(std::string_view url, std::string_view suffix);
/// A relative path with each of its components percent-encoded.
[[nodiscard]] std::string encode_path(std::string_view path);

}  // namespace symbolicate
