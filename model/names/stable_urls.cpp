#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "model/names/stable_name.h"

namespace symbolicate {
namespace {

bool consists_of(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == text.npos;
}

/// A position may follow a URL: "app.js?v=2:14:3". Removes and returns it.
std::string_view take_position(std::string_view& url) {
  const std::size_t colon = url.find(':', url.find_last_not_of("0123456789:") + 1);
  const std::string_view position = url.substr(std::min(colon, url.size()));
  url.remove_suffix(position.size());
  return position;
}

bool is_script(std::string_view path) {
  constexpr auto endings = std::to_array<std::string_view>(
      {".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".css", ".wasm"});
  return std::ranges::any_of(endings, [&](auto ending) { return path.ends_with(ending); });
}

/// Whether a parameter only defeats caches. Those of a page may choose what it does, as in
/// "?v=2" or "?t=5", so there the value must look like a time, a hash or a random number.
bool is_cache_buster(std::string_view parameter, bool of_script) {
  constexpr auto certain = std::to_array<std::string_view>(
      {"_", "cb", "cachebust", "cachebuster", "cache_bust", "cache-bust", "bust", "nocache"});
  constexpr auto likely =
      std::to_array<std::string_view>({"v", "ver", "version", "rev", "t", "ts", "time", "timestamp",
                                       "r", "rand", "random", "h", "hash", "build", "_t", "_v"});
  constexpr std::size_t min_digits = 8;
  const std::size_t equals = parameter.find('=');
  const std::string key = to_lower(parameter.substr(0, equals));
  const std::string_view value = parameter.substr(equals + 1);
  if (std::ranges::count(certain, key) > 0) {
    return true;
  }
  const bool is_stamp = value.size() >= min_digits && consists_of(value, "0123456789abcdef.");
  return equals == parameter.npos ? is_stamp
                                  : (of_script || is_stamp) && std::ranges::count(likely, key) > 0;
}

/// "main.js" for a bundler's "main.3f2a9c1b.js". A mere "chunk" has no other name than its hash.
std::string without_content_hash(std::string_view path) {
  constexpr std::size_t min_digits = 8;
  const std::size_t name = path.rfind('/') + 1;
  const std::size_t first = path.find_first_of(".-", name + 1);
  for (std::size_t at = first, end = 0; at != path.npos; at = end) {
    end = path.find_first_of(".-", at + 1);
    const std::string_view part = path.substr(at + 1, end - at - 1);
    if (end != path.npos && part.size() >= min_digits && consists_of(part, "0123456789abcdef") &&
        !consists_of(part, "0123456789") && path.substr(name, at - name) != "chunk") {
      return std::string(path.substr(0, at)).append(path.substr(end));
    }
  }
  return std::string(path);
}

/// `url` is what follows "://".
void append_stable_url(std::string& out, std::string_view url) {
  std::string_view host = url.substr(0, url.find_first_of("/?#"));
  url.remove_prefix(host.size());
  if (const std::size_t colon = host.rfind(':');
      colon != host.npos && consists_of(host.substr(colon + 1), "0123456789") &&
      (host.find(':') == colon || host[colon - 1] == ']')) {
    host = host.substr(0, colon);
  }
  const std::string_view position = take_position(url);
  const std::string_view fragment = url.substr(std::min(url.find('#'), url.size()));
  url.remove_suffix(fragment.size());
  const std::string_view path = take_until(url, '?');
  const bool of_script = is_script(path);
  out.append(host).append(of_script ? without_content_hash(path) : std::string(path));
  for (char separator = '?'; !url.empty();) {
    if (const auto parameter = take_until(url, '&'); !is_cache_buster(parameter, of_script)) {
      out.append(1, std::exchange(separator, '&')).append(parameter);
    }
  }
  out.append(fragment).append(position);
}

}  // namespace

std::string stable_urls(std::string_view text) {
  constexpr std::string_view mark = "://";
  std::string out;
  for (std::size_t at = 0; (at = text.find(mark)) != text.npos;) {
    out += text.substr(0, at + mark.size());
    text.remove_prefix(at + mark.size());
    const std::string_view url = text.substr(0, text.find_first_of(" \t\"')>,"));
    append_stable_url(out, url);
    text.remove_prefix(url.size());
  }
  return out.append(text);
}

}  // namespace symbolicate
