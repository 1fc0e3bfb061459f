#pragma once

#include <span>
#include <vector>

#include "base/json/document.h"
#include "model/profile.h"

namespace symbolicate::gecko {

/// Whether an address is where a sample interrupted the thread, or where a call will return to.
enum class Role : std::uint8_t { leaf, caller };

/// Where one process had its libraries.
struct LibraryMap {
  struct Mapping {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::uint64_t offset = 0;
    LibraryIndex library{};
    std::string debug_name{};
    bool is_thumb = false;  ///< Bit 0 of an address is the instruction set, not part of it.
  };
  std::vector<Mapping> mappings;  ///< By start.

  /// What to look up for a location "0x7f001a2b", or "0x1a2b (in L)" as older tools left it. None
  /// if it is in no library.
  [[nodiscard]] Address locate(std::string_view location, Role role) const;
};

/// The identity in a `libs` entry of any version, raw or processed.
[[nodiscard]] ModuleId read_module_id(json::Value entry);

/// One map for each process's `libs`, whose libraries are added to the profile.
/// `abi` is the profile's `meta.abi`.
[[nodiscard]] std::vector<LibraryMap> read_library_maps(std::span<const json::Value> libs,
                                                        std::string_view abi, Profile& profile);

}  // namespace symbolicate::gecko
