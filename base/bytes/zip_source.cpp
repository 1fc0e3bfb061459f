#include "base/bytes/zip_source.h"

#include <new>
#include <utility>

namespace symbolicate {

zip_t* ZipSource::open() {
  const auto callback = [](void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    auto& source = *static_cast<ZipSource*>(self);
    try {
      return source.obey(command, data, size);
    } catch (...) {
      source.failure_ = std::current_exception();
      zip_error_set(&source.error_, ZIP_ER_READ, 0);
      return zip_int64_t{-1};
    }
  };
  zip_error_t error{};
  zip_source_t* const source = zip_source_function_create(callback, this, &error);
  zip_t* const handle =
      source == nullptr ? nullptr : zip_open_from_source(source, ZIP_RDONLY, &error);
  if (handle == nullptr) {
    zip_source_free(source);
    rethrow_failure();
    if (zip_error_code_zip(&error) == ZIP_ER_MEMORY) {
      throw std::bad_alloc();
    }
  }
  return handle;
}

void ZipSource::rethrow_failure() {
  if (failure_) {
    std::rethrow_exception(std::exchange(failure_, {}));
  }
}

zip_int64_t ZipSource::obey(zip_source_cmd_t command, void* data, zip_uint64_t size) {
  switch (command) {
    case ZIP_SOURCE_SUPPORTS:
      return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_STAT: {
      auto* const status = static_cast<zip_stat_t*>(data);
      status->size = size_;
      status->valid |= ZIP_STAT_SIZE;
      return sizeof *status;
    }
    case ZIP_SOURCE_READ: {
      const std::size_t count = read({static_cast<char*>(data), size});
      position_ += count;
      return static_cast<zip_int64_t>(count);
    }
    case ZIP_SOURCE_SEEK: {
      const zip_int64_t to = zip_source_seek_compute_offset(position_, size_, data, size, &error_);
      position_ = to < 0 ? position_ : static_cast<std::uint64_t>(to);
      return to < 0 ? -1 : 0;
    }
    case ZIP_SOURCE_TELL:
      return static_cast<zip_int64_t>(position_);
    case ZIP_SOURCE_ERROR:
      return zip_error_to_data(&error_, data, size);
    default:  // To open, close or free it, nothing need be done.
      return 0;
  }
}

std::size_t ZipSource::read(std::span<char> into) {
  constexpr std::size_t window_size = 4096;
  if (into.size() >= window_size) {
    return file_.read_at(position_, into);
  }
  if (position_ < window_start_ || position_ + into.size() > window_start_ + window_.size()) {
    window_.resize(0);
    window_.resize(file_.read_at(position_, window_.room(window_size)));
    window_start_ = position_;
  }
  return window_.view().copy(into.data(), into.size(), position_ - window_start_);
}

}  // namespace symbolicate
