#pragma once

#include <memory>
#include <vector>

#include "formats/profile/gecko/layout.h"
#include "formats/profile/gecko/thread_reader.h"
#include "formats/profile/rewriter.h"

namespace symbolicate::gecko {

/// What the reader learnt of a JSON profile.
struct JsonSource {
  Layout layout;
  std::vector<AddressMap> maps;  ///< By process.
  NameTable names;
  std::vector<std::vector<AddressSite>> sites;  ///< In threads without tables.
  std::vector<Library> libraries;
};

[[nodiscard]] std::shared_ptr<const Rewriter> json_rewriter(JsonSource source);

/// Each site is a whole "l-" line of `text`.
[[nodiscard]] std::shared_ptr<const Rewriter> text_rewriter(std::shared_ptr<const Buffer> text,
                                                            std::vector<AddressSite> sites,
                                                            std::vector<Library> libraries);

}  // namespace symbolicate::gecko
