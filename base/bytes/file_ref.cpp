#include "base/bytes/file_ref.h"

#include <algorithm>
#include <filesystem>

#include "base/bytes/file.h"
#include "base/bytes/scratch.h"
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
  std::error_code error;
  std::filesystem::recursive_directory_iterator entry(path, error);
  for (; !error && entry != decltype(entry){}; entry.increment(error)) {
    if (!recursive || entry->path().filename().string().starts_with(Scratch::name_prefix)) {
      entry.disable_recursion_pending();
    }
    if (std::error_code dangling; entry->is_regular_file(dangling)) {
      files.push_back(file_on_disk(entry->path()));
      files.back().name = entry->path().lexically_relative(path).generic_string();
    }
  }
  if (error) {
    throw Error("cannot list the directory: " + error.message());
  }
  std::ranges::sort(files, {}, &FileRef::name);
  return files;
}

}  // namespace symbolicate
