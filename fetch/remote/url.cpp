#include "fetch/remote/url.h"

#include <memory>
#include <new>

#include "base/text.h"
#include "fetch/remote/libcurl.h"
#include "fetch/remote/remote.h"

namespace symbolicate {
namespace {

/// A URL as libcurl reads it when it makes the request.
class ParsedUrl {
 public:
  explicit ParsedUrl(std::string_view text) : url_(libcurl().url(), libcurl().url_cleanup) {
    if (!url_) {
      throw std::bad_alloc();
    }
    const CURLUcode code =
        libcurl().url_set(url_.get(), CURLUPART_URL, std::string(text).c_str(), CURLU_PATH_AS_IS);
    // An old libcurl takes what follows an "@" in the password for part of the host.
    is_valid_ = code == CURLUE_OK && !contains(get(CURLUPART_HOST), "@");
  }

  [[nodiscard]] bool is_valid() const { return is_valid_; }

  /// Empty if there is no such part.
  [[nodiscard]] std::string get(CURLUPart part) const {
    char* text = nullptr;
    libcurl().url_get(url_.get(), part, &text, 0);
    const std::unique_ptr<char, decltype(Libcurl::free)> owner(text, libcurl().free);
    return text != nullptr ? text : "";
  }

  void remove(CURLUPart part) { libcurl().url_set(url_.get(), part, nullptr, 0); }

  [[nodiscard]] std::string path_without_final_slashes() const {
    const std::string path = get(CURLUPART_PATH);
    return path.substr(0, path.find_last_not_of('/') + 1);
  }

  /// `path` begins with a slash.
  [[nodiscard]] std::string with_path(const std::string& path) {
    // Not set as a part, since libcurl would then change the case of its escapes.
    const std::string query = get(CURLUPART_QUERY);
    for (const CURLUPart part : {CURLUPART_PATH, CURLUPART_QUERY, CURLUPART_FRAGMENT}) {
      remove(part);
    }
    return get(CURLUPART_URL) + path.substr(1) + (query.empty() ? "" : "?" + query);
  }

 private:
  std::unique_ptr<CURLU, decltype(Libcurl::url_cleanup)> url_;
  bool is_valid_ = false;
};

}  // namespace

bool is_url(std::string_view location) {
  return equals_ignoring_case(location.substr(0, 7), "http://") ||
         equals_ignoring_case(location.substr(0, 8), "https://");
}

std::string public_url(std::string_view url) {
  if (!is_url(url)) {
    return std::string(url);
  }
  const std::string scheme(url.substr(0, url.find("//") + 2));
  ParsedUrl parsed(url);
  if (!parsed.is_valid()) {  // Often for a "/" or "#" in its password, so all that may be one goes.
    const auto rest = url.substr(contains(url, "@") ? url.rfind('@') + 1 : scheme.size());
    return scheme + std::string(rest.substr(0, rest.find_first_of("?#")));
  }
  // A query goes too: that is where signed URLs and access tokens keep their secret.
  for (const CURLUPart part :
       {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY, CURLUPART_FRAGMENT}) {
    parsed.remove(part);
  }
  std::string shown = parsed.get(CURLUPART_URL).substr(scheme.size());
  if (parsed.get(CURLUPART_PATH) == "/" && !contains(url, shown)) {
    shown.pop_back();  // libcurl has added the slash.
  }
  return scheme + shown;
}

bool is_zip_url(std::string_view location) {
  return is_url(location) &&
         ends_with_ignoring_case(ParsedUrl(public_url(location)).get(CURLUPART_PATH), ".zip");
}

std::string join_url(std::string_view base, std::string_view path) {
  ParsedUrl url(base);
  // The request for an invalid one says what is wrong with it.
  return url.is_valid() ? url.with_path(url.path_without_final_slashes() + "/" + std::string(path))
                        : std::string(base);
}

std::string remove_path_suffix(std::string_view url, std::string_view suffix) {
  ParsedUrl parsed(url);
  const std::string path = parsed.path_without_final_slashes();
  return path.ends_with(suffix)
             ? parsed.with_path(path.substr(0, path.size() - suffix.size()) + "/")
             : std::string(url);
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
