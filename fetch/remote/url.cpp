#include "fetch/remote/url.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "fetch/remote/remote.h"

namespace symbolicate {
namespace {

constexpr auto npos = std::string_view::npos;

/// What comes before the query, without final slashes; and the query, without any fragment.
std::pair<std::string_view, std::string_view> split_at_query(std::string_view url) {
  url = url.substr(0, url.find('#'));
  const auto query = std::min(url.find('?'), url.size());
  const auto path = url.substr(0, query);
  return {path.substr(0, path.find_last_not_of('/') + 1), url.substr(query)};
}

/// Whether `authority` is "host" or "host:port", and not the start of "user:pass/word@host".
bool is_host_and_port(std::string_view authority) {
  const auto colon = authority.rfind(':');
  return colon == npos || authority.ends_with(']') || parse_decimal(authority.substr(colon + 1));
}

}  // namespace

bool is_url(std::string_view location) {
  return equals_ignoring_case(location.substr(0, 7), "http://") ||
         equals_ignoring_case(location.substr(0, 8), "https://");
}

std::string public_url(std::string_view url) {
  if (!is_url(url)) {
    return std::string(url);
  }
  const auto scheme = url.substr(0, url.find("//") + 2);
  auto rest = url.substr(scheme.size());
  const auto authority = [&] { return rest.substr(0, rest.find_first_of("/?#")); };
  rest.remove_prefix(authority().rfind('@') + 1);
  if (!is_host_and_port(authority())) {
    rest.remove_prefix(rest.rfind('@') + 1);
  }
  // A query goes too: that is where signed URLs and access tokens keep their secret.
  return std::string(scheme).append(rest.substr(0, rest.find_first_of("?#")));
}

std::string join_url(std::string_view base, std::string_view path) {
  const auto [start, query] = split_at_query(base);
  return std::string(start).append("/").append(path).append(query);
}

std::string remove_path_suffix(std::string_view url, std::string_view suffix) {
  const auto [start, query] = split_at_query(url);
  if (!start.ends_with(suffix)) {
    return std::string(url);
  }
  return std::string(start.substr(0, start.size() - suffix.size())).append(query);
}

std::string encode_path(std::string_view path) {
  std::string encoded;
  while (!path.empty()) {
    encoded += percent_encode(take_until(path, '/'));
    encoded += path.empty() ? "" : "/";
  }
  return encoded;
}

}  // namespace symbolicate
