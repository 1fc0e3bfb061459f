#pragma once

#include <memory>
#include <vector>

#include "formats/profiles/gecko/layout.h"
#include "formats/profiles/gecko/thread_reader.h"
#include "model/rewriter.h"

namespace symbolicate::gecko {

/// What the reader learnt of a JSON profile.
struct JsonSource {
  Layout layout;
  std::vector<LibraryMap> maps;  ///< By process.
  GivenNames names;
  std::vector<std::vector<AddressSite>> sites;  ///< In threads without tables.
  IndexedVector<LibraryIndex, Library> libraries;
  std::string warnings;  ///< JSON, for a file that is mended and would hide them; or empty.
};

[[nodiscard]] std::shared_ptr<const Rewriter> json_rewriter(JsonSource source);

/// Each site is a whole "l-" line of `text`.
[[nodiscard]] std::shared_ptr<const Rewriter> text_rewriter(
    std::shared_ptr<const Buffer> text, std::vector<AddressSite> sites,
    IndexedVector<LibraryIndex, Library> libraries);

}  // namespace symbolicate::gecko
