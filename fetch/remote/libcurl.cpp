#include "fetch/remote/libcurl.h"

#include <dlfcn.h>

#include <string>

#include "symbolicate/error.h"

namespace symbolicate {
namespace {

void* found(void* result) {
  if (result == nullptr) {
    throw UsageError(std::string("a server can only be used with libcurl: ") + dlerror());
  }
  return result;
}

/// Becomes a pointer to whichever function it initialises.
struct Function {
  void* address;
  template <typename Pointer>
  operator Pointer() const {
    return reinterpret_cast<Pointer>(address);
  }
};

Libcurl load() {
  void* const library = found(dlopen("libcurl.so.4", RTLD_NOW));
  const auto function = [&](const char* name) { return Function{found(dlsym(library, name))}; };
  return {function("curl_easy_init"),    function("curl_easy_cleanup"),
          function("curl_easy_reset"),   function("curl_easy_setopt"),
          function("curl_easy_perform"), function("curl_easy_getinfo"),
          function("curl_easy_header"),  function("curl_easy_strerror"),
          function("curl_slist_append"), function("curl_slist_free_all")};
}

}  // namespace

const Libcurl& libcurl() {
  static const Libcurl loaded = load();
  return loaded;
}

}  // namespace symbolicate
