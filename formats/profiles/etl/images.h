#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "base/string_table.h"
#include "symbolicate/module.h"

namespace symbolicate::etl {

/// The executables and libraries that a trace lists, and which build each is. The kernel's events
/// lack the PDB, and often the time stamp; merging a trace adds them in events of their own.
class Images {
 public:
  /// What the events about one image have in common.
  struct Place {
    std::uint32_t pid = 0;
    std::uint64_t base = 0;
    std::uint64_t ticks = 0;

    auto operator<=>(const Place&) const = default;
  };
  struct Image {
    Place place{};
    std::uint64_t size = 0;
    std::uint64_t stamp = 0;  ///< 0 if unknown.
    std::uint32_t checksum = 0;
    Index path = no_index;
    Index pdb = no_index;
    bool is_kernel = false;  ///< It serves every process.
  };
  struct Pdb {
    std::string guid;
    std::uint64_t age;
    std::string path;

    auto operator<=>(const Pdb&) const = default;
  };

  /// `image` needs no `path` or `pdb`.
  Index add(Image image, std::string_view path);
  void add_stamp(const Place& place, std::uint64_t stamp) { stamps_.push_back({place, stamp}); }
  void add_pdb(const Place& place, Pdb pdb) {
    pdb_notes_.push_back({place, number(std::move(pdb))});
  }
  /// For every image of one build.
  void add_pdb(std::uint64_t stamp, std::uint64_t size, std::string_view name, Pdb pdb);

  /// Gives each image its stamp and its PDB. Call it once all are in.
  void identify();
  [[nodiscard]] bool has_ids() const { return !stamps_.empty() || !pdbs_.empty(); }

  [[nodiscard]] const Image& operator[](Index image) const { return images_[image]; }
  [[nodiscard]] std::string_view path(Index image) const { return paths_[images_[image].path]; }
  [[nodiscard]] ModuleId module_id(Index index) const;

 private:
  struct Note {
    Place place;
    std::uint64_t value;
  };
  /// A stamp or a checksum, the size, and the name in `names_`.
  using Build = std::tuple<std::uint64_t, std::uint64_t, Index>;

  Index number(Pdb pdb);
  /// The note for each of `images`, which are at one base of one process, if there is one.
  template <typename Take>
  void apply(std::span<const Note> notes, std::span<const Index> images, Take take);
  void share_among_builds();

  std::vector<Image> images_;
  StringTable paths_;
  StringTable names_;  ///< In lower case.
  std::vector<Index> name_of_path_;
  std::vector<Note> stamps_;
  std::vector<Note> pdb_notes_;
  std::vector<Pdb> pdbs_;
  std::map<Pdb, Index> pdb_numbers_;
  std::map<Build, Index> pdb_of_build_;
};

}  // namespace symbolicate::etl
