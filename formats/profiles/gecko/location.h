#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "formats/profiles/gecko/library_map.h"

namespace symbolicate::gecko {

/// The names that an earlier tool gave to locations, as a Cleopatra wrapper holds them.
using GivenNames = std::unordered_map<std::string, std::string>;

[[nodiscard]] GivenNames read_given_names(json::Value table);

/// Gives the location strings of one process their meaning.
struct Locations {
  const LibraryMap& addresses;
  const GivenNames& names;
  std::span<const SourceIndex> sources{};  ///< By the numbers that end the locations of scripts.

  /// What to look up for `location`, if it is an address in a library.
  [[nodiscard]] Address locate(std::string_view location, Role role) const;
  /// The frame of an address, a named native function, a script's function or a label.
  [[nodiscard]] FrameRow frame(std::string_view location, Role role,
                               FunctionTable& functions) const;
};

/// "F (in L)": how the raw formats name a native function.
[[nodiscard]] std::string named_location(std::string_view function, std::string_view library);

}  // namespace symbolicate::gecko
