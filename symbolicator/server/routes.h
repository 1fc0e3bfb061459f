#pragma once

#include <string>
#include <string_view>

#include "symbolicator/analyses/source_finder.h"
#include "symbolicator/server/listener.h"
#include "symbolicator/server/module_lookup.h"
#include "symbolicator/server/offer.h"

namespace symbolicate::server {

/// What the server answers at which path.
struct Routes {
  std::string base_path;  ///< "/secret", or empty.
  std::uint64_t max_request_bytes;
  const Offer& offer;
  ModuleLookup& modules;
  const SourceFinder& sources;

  /// Where the offered file is, below the base path.
  [[nodiscard]] std::string_view profile_path() const;
  [[nodiscard]] Response operator()(const Request& request) const;
};

}  // namespace symbolicate::server
