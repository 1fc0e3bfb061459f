#include "symbolicator/recordings.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/bytes/file.h"
#include "base/errors.h"
#include "base/text.h"
#include "formats/profiles/etl/parts.h"

namespace symbolicate {
namespace {

/// Files that may belong together.
struct Neighbours {
  std::vector<FileRef> files{};
  /// The places in the batch of the first so many. The rest only lie beside those.
  std::vector<std::size_t> places{};
};

void add_files_beside(const Batch& batch, Neighbours& named) {
  std::set<std::string> folders;
  std::set<std::string> known;
  for (const std::size_t place : named.places) {
    if (const std::string& path = batch.inputs[batch.files[place].input].path;
        is_regular_file(path)) {
      folders.insert(parent_path(path));
      known.insert(file_identity(path));
    }
  }
  for (const std::string& folder : folders) {
    try {
      for (FileRef& file : list_directory(folder, false)) {
        if (etl::may_be_part(file.name) && known.insert(file_identity(file.path)).second) {
          named.files.push_back(std::move(file));
        }
      }
    } catch (const Error&) {
      rethrow_if_fatal();
      continue;  // A file may be read in a folder that may not be listed.
    }
  }
}

/// Marks in `is_absorbed` the files of the batch that have become parts of others.
void join_neighbours(const Neighbours& neighbours, std::uint64_t limit, Batch& batch,
                     std::vector<bool>& is_absorbed) {
  const auto& [files, places] = neighbours;
  std::set<std::size_t> carriers;
  std::set<std::size_t> taken;
  for (const auto& [main, others] : etl::find_parts(files, limit)) {
    // The user may have named another part than the main one, which then goes under that name.
    const std::size_t carrier = main < places.size() ? main : others.front();
    if (carrier >= places.size() || (carrier != main && taken.contains(carrier))) {
      continue;
    }
    InputFile& joined = batch.files[places[carrier]];
    joined.file.open = files[main].open;
    joined.file.path = files[main].path;
    for (const std::size_t other : others) {
      joined.parts.push_back(files[other]);
    }
    carriers.insert(carrier);
    taken.insert(others.begin(), others.end());
  }
  for (const std::size_t part : taken) {
    if (part < places.size() && !carriers.contains(part)) {
      is_absorbed[places[part]] = true;
    }
  }
}

}  // namespace

void join_recordings(Batch& batch, std::uint64_t limit) {
  Neighbours named;
  std::map<std::pair<std::size_t, std::string>, Neighbours> folders;
  for (std::size_t place = 0; place < batch.files.size(); ++place) {
    const InputFile& file = batch.files[place];
    const bool is_named = !batch.inputs[file.input].is_collection;
    if (is_named ? etl::is_part(file.file, limit) : etl::may_be_part(file.file.name)) {
      Neighbours& neighbours =
          is_named ? named : folders[{file.input, parent_path(file.file.name)}];
      neighbours.files.push_back(file.file);
      neighbours.places.push_back(place);
    }
  }
  add_files_beside(batch, named);
  std::vector<bool> is_absorbed(batch.files.size());
  join_neighbours(named, limit, batch, is_absorbed);
  for (const auto& [folder, neighbours] : folders) {
    join_neighbours(neighbours, limit, batch, is_absorbed);
  }
  std::vector<InputFile> kept;
  for (std::size_t place = 0; place < batch.files.size(); ++place) {
    if (!is_absorbed[place]) {
      kept.push_back(std::move(batch.files[place]));
    } else if (OpenInput& input = batch.inputs[batch.files[place].input]; !input.is_collection) {
      input.is_part_of_another = true;
    }
  }
  batch.files = std::move(kept);
}

}  // namespace symbolicate
