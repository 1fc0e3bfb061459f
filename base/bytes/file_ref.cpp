#include "base/bytes/file_ref.h"

#include <algorithm>

#include "base/bytes/file.h"
#include "base/text.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

/// Keeps its bytes alive even after the FileRef that opened it is gone.
class OwningStream final : public Stream {
 public:
  OwningStream(std::string_view bytes, std::shared_ptr<const void> owner)
      : stream_(stream_of(bytes)), owner_(std::move(owner)) {}
  std::size_t read(std::span<char> into) override { return stream_->read(into); }
  [[nodiscard]] std::uint64_t size_hint() const override { return stream_->size_hint(); }

 private:
  std::unique_ptr<Stream> stream_;
  std::shared_ptr<const void> owner_;
};

/// Adds the files in `root`/`inner`, which is empty or ends in a slash.
void add_files_in(const std::string& root, const std::string& inner, bool recursive,
                  std::vector<FileRef>& files) {
  const FolderListing listing = list_folder(join_path(root, inner));
  if (listing.error) {
    throw Error("cannot list the directory: " + listing.error.message());
  }
  for (const FolderEntry& entry : listing.entries) {
    const std::string name = inner + entry.name;
    if (entry.type == FileType::regular) {
      files.push_back(file_on_disk(join_path(root, name)));
      files.back().name = name;
    } else if (recursive && entry.type == FileType::directory && !entry.is_link &&
               !entry.name.starts_with(scratch_prefix)) {
      add_files_in(root, name + "/", recursive, files);
    }
  }
}

}  // namespace

FileRef file_on_disk(const std::string& path) {
  return {std::string(base_name(path)), path, path,
          [path] { return stream_of(File::open_regular(path)); }};
}

FileRef file_in_memory(const std::string& name, std::string_view bytes,
                       std::shared_ptr<const void> owner) {
  return {name, name, "", [bytes, owner = std::move(owner)]() -> std::unique_ptr<Stream> {
            return std::make_unique<OwningStream>(bytes, owner);
          }};
}

std::vector<FileRef> list_directory(const std::string& path, bool recursive) {
  std::vector<FileRef> files;
  add_files_in(path, "", recursive, files);
  std::ranges::sort(files, {}, &FileRef::name);
  return files;
}

}  // namespace symbolicate
