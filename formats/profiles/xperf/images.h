#pragma once

#include <map>
#include <string>
#include <vector>

#include "formats/profiles/xperf/dump.h"
#include "model/address_map.h"
#include "model/recording.h"

namespace symbolicate::xperf {

/// The executables and libraries in each process of a dump, and their identities.
class Images {
 public:
  Images(Recording& recording, const Dump& dump) : recording_(recording), dump_(dump) {}

  /// Takes in a row about an image, or its PDB.
  void add(const Row& row, Index process);
  /// Takes in the "[RSDS]" text of `xperf -a symcache -imageid -dbgid`, if the line has one.
  void add_symcache_line(std::string_view line);

  /// The image at an address, as far as the dump has told; else `no_index`.
  [[nodiscard]] Index find(Index process, std::uint64_t address, std::uint64_t time) const;
  /// Once all rows are in: the image that was there since before tracing began; else `no_index`.
  [[nodiscard]] Index find_listed(Index process, std::uint64_t address) const;
  [[nodiscard]] bool is_kernel(Index image, std::uint64_t address) const {
    return is_kernel_address(address) || (image != no_index && images_[image].is_kernel);
  }
  [[nodiscard]] std::uint64_t base(Index image) const { return images_[image].base; }
  /// Gives each image its PDB. Call it once all rows are in, and before `library`.
  void identify();
  LibraryIndex library(Index index);

 private:
  struct Image {
    Index process = 0;
    std::uint64_t base = 0;
    std::uint64_t size = 0;
    std::uint64_t stamp = 0;
    std::string path{};
    std::uint64_t loaded = 0;  ///< 0 if that was before tracing began.
    std::uint64_t unloaded = ~std::uint64_t{0};
    bool is_kernel = false;
    LibraryIndex library{};
  };
  struct Pdb {
    std::string debug_id;
    std::string path;
  };
  struct Space {
    AddressMap now{};
    AddressMap at_start{};
  };
  using Build = std::tuple<std::uint64_t, std::uint64_t, std::string>;  ///< Stamp, size and name.

  static Build build_of(const Image& image);
  Space& space_of(Index process);

  Recording& recording_;
  const Dump& dump_;
  std::vector<Image> images_;
  std::vector<Space> spaces_;  ///< By process.
  Space kernel_;
  std::map<Build, Pdb> pdbs_;
  /// The rows of images and of PDBs, by process and base, then by time. The two for one load have
  /// the same time, and come in either order.
  std::map<std::pair<Index, std::uint64_t>, std::map<std::uint64_t, Index>> image_rows_;
  std::map<std::pair<Index, std::uint64_t>, std::map<std::uint64_t, Pdb>> pdb_rows_;
};

}  // namespace symbolicate::xperf
