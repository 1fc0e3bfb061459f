#include "symbolicate/symbolicator.h"

#include <algorithm>
#include <tuple>

#include "base/bytes/file.h"
#include "base/bytes/text_stream.h"
#include "fetch/remote/remote.h"
#include "formats/symbols/symbol_store.h"

namespace symbolicate {

Symbolicator::Symbolicator(Options options)
    : options_(std::move(options)), store_(std::make_shared<SymbolStore>(options_)) {
  const auto require = [](const std::string& path) {
    if (!path_exists(path)) {
      throw UsageError(path + ": no such file or directory");
    }
  };
  for (const std::string& location : options_.symbols) {
    if (!is_url(location)) {
      require(location);
    }
  }
  std::ranges::for_each(options_.apks, require);
  require(options_.sysroot);
  if (options_.encoding != Options{}.encoding) {
    std::ignore = decode(*stream_of(""), options_.encoding);
  }
}

std::string_view version() { return SYMBOLICATE_VERSION; }

}  // namespace symbolicate
