#include "formats/profiles/etl/images.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "model/identity.h"

namespace symbolicate::etl {

Index Images::add(Image image, std::string_view path) {
  image.path = paths_.intern(path);
  if (image.path == name_of_path_.size()) {
    name_of_path_.push_back(names_.intern(to_lower(base_name(path))));
  }
  images_.push_back(image);
  return static_cast<Index>(images_.size() - 1);
}

Index Images::number(Pdb pdb) {
  const auto [entry, is_new] = pdb_numbers_.try_emplace(pdb, static_cast<Index>(pdbs_.size()));
  if (is_new) {
    pdbs_.push_back(std::move(pdb));
  }
  return entry->second;
}

void Images::add_pdb(std::uint64_t stamp, std::uint64_t size, std::string_view name, Pdb pdb) {
  pdb_of_build_[{stamp, size, names_.intern(to_lower(base_name(name)))}] = number(std::move(pdb));
}

template <typename Take>
void Images::apply(std::span<const Note> notes, std::span<const Index> images, Take take) {
  const Image first = images_[images.front()];
  const auto here = std::ranges::equal_range(
      notes, std::pair(first.place.pid, first.place.base), {},
      [](const Note& note) { return std::pair(note.place.pid, note.place.base); });
  // Where there was only ever one image, and the notes agree, their times do not matter.
  const bool is_one =
      std::ranges::all_of(here, [&](const Note& it) { return it.value == here[0].value; }) &&
      std::ranges::all_of(images, [&](Index i) {
        const Image& it = images_[i];
        return it.size == first.size && it.stamp == first.stamp && it.checksum == first.checksum &&
               name_of_path_[it.path] == name_of_path_[first.path];
      });
  for (const Index index : images) {
    Image& image = images_[index];
    const auto note =
        is_one ? here.begin() : std::ranges::lower_bound(here, image.place, {}, &Note::place);
    if (note != here.end() && (is_one || note->place == image.place)) {
      take(image, note->value);
    }
  }
}

void Images::identify() {
  std::ranges::stable_sort(stamps_, {}, &Note::place);
  std::ranges::stable_sort(pdb_notes_, {}, &Note::place);
  std::vector<Index> order(images_.size());
  std::iota(order.begin(), order.end(), 0);
  const auto spot = [&](Index i) { return std::pair(images_[i].place.pid, images_[i].place.base); };
  std::ranges::sort(order, {}, spot);
  for (auto first = order.begin(); first != order.end();) {
    const auto last =
        std::find_if(first, order.end(), [&](Index i) { return spot(i) != spot(*first); });
    apply(stamps_, {first, last}, [](Image& image, std::uint64_t stamp) {
      image.stamp = image.stamp != 0 ? image.stamp : stamp;
    });
    apply(pdb_notes_, {first, last},
          [](Image& image, std::uint64_t pdb) { image.pdb = static_cast<Index>(pdb); });
    first = last;
  }
  share_among_builds();
}

/// What is known of a file in one process holds for the same file in others.
void Images::share_among_builds() {
  const auto build = [&](std::uint64_t mark, const Image& image) {
    return Build{mark, image.size, name_of_path_[image.path]};
  };
  std::map<Build, std::uint64_t> stamp_of_checksum;
  for (const Image& image : images_) {
    if (image.stamp != 0 && image.checksum != 0) {
      stamp_of_checksum.try_emplace(build(image.checksum, image), image.stamp);
    }
    if (image.stamp != 0 && image.pdb != no_index) {
      pdb_of_build_[build(image.stamp, image)] = image.pdb;
    }
  }
  for (Image& image : images_) {
    if (image.stamp == 0) {
      const auto known = stamp_of_checksum.find(build(image.checksum, image));
      image.stamp = known == stamp_of_checksum.end() ? 0 : known->second;
    }
    if (image.pdb == no_index) {
      const auto known = pdb_of_build_.find(build(image.stamp, image));
      image.pdb = known == pdb_of_build_.end() ? no_index : known->second;
    }
  }
}

ModuleId Images::module_id(Index index) const {
  const Image& image = images_[index];
  ModuleId id{.name = std::string(base_name(path(index))), .path = std::string(path(index))};
  id.code_id = image.stamp == 0 ? "" : fmt::format("{:08X}{:x}", image.stamp, image.size);
  if (image.pdb != no_index) {
    const Pdb& pdb = pdbs_[image.pdb];
    id.debug_name = base_name(pdb.path);
    id.debug_id = normal_debug_id(fmt::format("{}{:X}", pdb.guid, pdb.age));
    id.debug_path = pdb.path;
  }
  return id;
}

}  // namespace symbolicate::etl
