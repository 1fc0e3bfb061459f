#include "fetch/remote/libcurl.h"

#include "base/errors.h"
#include "base/os/shared_library.h"

namespace symbolicate {
namespace {

Libcurl load() {
  const SharedLibrary library("curl", 4);
  const auto function = [&](const char* name) { return library.function(name); };
  return {function("curl_easy_init"),      function("curl_easy_cleanup"),
          function("curl_easy_reset"),     function("curl_easy_setopt"),
          function("curl_easy_perform"),   function("curl_easy_getinfo"),
          function("curl_easy_strerror"),  function("curl_slist_append"),
          function("curl_slist_free_all"), function("curl_url"),
          function("curl_url_cleanup"),    function("curl_url_get"),
          function("curl_url_set"),        function("curl_free")};
}

}  // namespace

const Libcurl& libcurl() {
  static const Libcurl loaded =
      with_context("a server can only be used with libcurl 7.62 or later", load);
  return loaded;
}

}  // namespace symbolicate
