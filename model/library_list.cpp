#include "model/library_list.h"

#include "model/identity.h"

namespace symbolicate {

LibraryIndex LibraryList::add(Library library) {
  library.id = normal_module_id(std::move(library.id));
  const std::string key = module_key(library.id);
  const auto fresh = static_cast<Index>(libraries_.size());
  const std::uint64_t hash = hash_of(std::hash<std::string>{}(key), library.anchor_address);
  const Index index = finder_.find_or_add(hash, fresh, [&](Index row) {
    const Library& other = libraries_[LibraryIndex(row)];
    return other.address_space == library.address_space &&
           other.anchor_address == library.anchor_address &&
           other.anchor_name == library.anchor_name && module_key(other.id) == key;
  });
  if (index == fresh) {
    libraries_.push_back(std::move(library));
  } else {
    libraries_[LibraryIndex(index)].file_mappings.merge(library.file_mappings);
  }
  return LibraryIndex(index);
}

}  // namespace symbolicate
