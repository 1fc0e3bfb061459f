#include "base/bytes/zip_reader.h"

#include <fmt/core.h>
#include <zip.h>

#include <mutex>
#include <new>

#include "base/bytes/file.h"
#include "base/bytes/inflate.h"
#include "base/bytes/zip_salvage.h"
#include "base/bytes/zip_source.h"
#include "base/errors.h"

namespace symbolicate {
namespace {

/// A libzip handle serves one thread at a time. Only packed bytes are read under its lock.
struct Archive {
  explicit Archive(File file) : source(std::move(file)) {}

  /// Throws `action` and libzip's `error`, unless this machine is the cause.
  [[noreturn]] void fail(std::string_view action, zip_error_t* error) {
    source.rethrow_failure();
    if (zip_error_code_zip(error) == ZIP_ER_MEMORY) {
      throw std::bad_alloc();
    }
    throw Error(fmt::format("{}: {}", action, zip_error_strerror(error)));
  }

  ZipSource source;
  std::unique_ptr<zip_t, decltype(&zip_discard)> handle{source.open(), zip_discard};
  std::mutex mutex;
};

class MemberStream final : public Stream {
 public:
  MemberStream(std::shared_ptr<Archive> archive, const zip_stat_t& member, zip_flags_t flags)
      : archive_(std::move(archive)), size_(member.size) {
    const std::scoped_lock lock(archive_->mutex);
    file_ = zip_fopen_index(archive_->handle.get(), member.index, flags);
    if (file_ == nullptr) {
      archive_->fail(fmt::format("cannot unpack (zip method {})", member.comp_method),
                     zip_get_error(archive_->handle.get()));
    }
  }
  MemberStream(const MemberStream&) = delete;
  MemberStream& operator=(const MemberStream&) = delete;
  ~MemberStream() override {
    const std::scoped_lock lock(archive_->mutex);
    zip_fclose(file_);
  }

  std::size_t read(std::span<char> into) override {
    const std::scoped_lock lock(archive_->mutex);
    const zip_int64_t count = zip_fread(file_, into.data(), into.size());
    if (count < 0) {
      archive_->fail("damaged", zip_file_get_error(file_));
    }
    return static_cast<std::size_t>(count);
  }
  [[nodiscard]] std::uint64_t size_hint() const override { return size_; }

 private:
  std::shared_ptr<Archive> archive_;
  std::uint64_t size_;
  zip_file_t* file_ = nullptr;
};

zip_stat_t describe_member(Archive& archive, zip_uint64_t index) {
  const std::scoped_lock lock(archive.mutex);
  zip_stat_t member;
  if (zip_stat_index(archive.handle.get(), index, 0, &member) != 0) {
    throw Error(fmt::format("damaged: {}", zip_strerror(archive.handle.get())));
  }
  return member;
}

std::unique_ptr<Stream> open_member(const std::shared_ptr<Archive>& archive, zip_uint64_t index) {
  const zip_stat_t member = describe_member(*archive, index);
  if (member.comp_method != ZIP_CM_DEFLATE || member.encryption_method != ZIP_EM_NONE) {
    return std::make_unique<MemberStream>(archive, member, 0);
  }
  // ISA-L inflates three times as fast as libzip's zlib.
  return inflate_raw(std::make_unique<MemberStream>(archive, member, ZIP_FL_COMPRESSED), member.crc,
                     member.size);
}

File seekable_file(const FileRef& zip, std::uint64_t limit) {
  if (!zip.path.empty()) {
    return File::open_regular(zip.path);
  }
  File copy = File::anonymous();
  copy_stream(*unpack(zip.open(), limit), copy);
  return copy;
}

ZipListing list_members(const std::shared_ptr<Archive>& archive, const std::string& location) {
  ZipListing listing;
  const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(archive->handle.get(), 0));
  listing.members.reserve(count);
  for (zip_uint64_t index = 0; index < count; ++index) {
    const std::string name = describe_member(*archive, index).name;
    if (!name.ends_with('/')) {
      listing.members.push_back({name, fmt::format("{}!/{}", location, name), "",
                                 [archive, index] { return open_member(archive, index); }});
    }
  }
  return listing;
}

}  // namespace

ZipListing list_zip(const FileRef& zip, std::uint64_t limit) {
  const auto archive = std::make_shared<Archive>(seekable_file(zip, limit));
  const File& file = archive->source.file();
  ZipListing listing = archive->handle ? list_members(archive, zip.location)
                                       : salvage_zip(MappedFile(file), zip.location, limit);
  const FileStamp stamp = zip.path.empty() ? zip.archive : file.stamp();
  for (FileRef& member : listing.members) {
    member.archive = stamp;
  }
  return listing;
}

}  // namespace symbolicate
