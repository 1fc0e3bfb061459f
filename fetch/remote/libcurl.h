#pragma once

#define CURL_DISABLE_DEPRECATION  // We use nothing that libcurl 7.62 lacks.
#include <curl/curl.h>

namespace symbolicate {

/// The functions of libcurl, which is loaded on first use: with the 30 libraries that it needs, it
/// would double the start-up time of every run that names no URL.
struct Libcurl {
  decltype(&curl_easy_init) easy_init;
  decltype(&curl_easy_cleanup) easy_cleanup;
  decltype(&curl_easy_reset) easy_reset;
  decltype(&curl_easy_setopt) easy_setopt;
  decltype(&curl_easy_perform) easy_perform;
  decltype(&curl_easy_getinfo) easy_getinfo;
  decltype(&curl_easy_strerror) easy_strerror;
  decltype(&curl_slist_append) slist_append;
  decltype(&curl_slist_free_all) slist_free_all;
  decltype(&curl_url) url;
  decltype(&curl_url_cleanup) url_cleanup;
  decltype(&curl_url_get) url_get;
  decltype(&curl_url_set) url_set;
  decltype(&curl_free) free;
};

/// Throws MachineError if it is not installed.
[[nodiscard]] const Libcurl& libcurl();

}  // namespace symbolicate
