#include "worker/windows/cabinet.h"

#include <mspack.h>

#include <cstdlib>
#include <cstring>
#include <exception>
#include <memory>

#include "base/bytes/stream.h"
#include "base/errors.h"
#include "base/os/file.h"

namespace symbolicate::worker {
namespace {

/// What libmspack reads and writes through. Its own files cannot have every name on Windows.
struct CabinetFiles : mspack_system {
  struct Handle : mspack_file {
    CabinetFiles* files;
    std::size_t position = 0;
  };

  CabinetFiles(std::string_view bytes, const std::string& to)
      : mspack_system{}, cabinet(bytes), output(File::create(to)) {
    open = [](mspack_system* self, const char*, int) -> mspack_file* {
      return new (std::nothrow) Handle{{}, static_cast<CabinetFiles*>(self)};
    };
    close = [](mspack_file* file) { delete &handle(file); };
    read = [](mspack_file* file, void* into, int size) {
      return read_on(handle(file), into, size);
    };
    write = [](mspack_file* file, void* data, int size) {
      return write_on(handle(file), data, size);
    };
    seek = [](mspack_file* file, off_t offset, int from) {
      return move(handle(file), offset, from);
    };
    tell = [](mspack_file* file) { return static_cast<off_t>(handle(file).position); };
    message = ignore;
    alloc = [](mspack_system*, std::size_t size) { return std::malloc(size); };
    free = [](void* memory) { std::free(memory); };
    copy = [](void* from, void* into, std::size_t size) { std::memcpy(into, from, size); };
  }

  static void ignore(mspack_file* /*file*/, const char* /*format*/, ...) {}
  static Handle& handle(mspack_file* file) { return *static_cast<Handle*>(file); }

  static int read_on(Handle& file, void* into, int size) {
    const std::string_view all = file.files->cabinet;
    const std::size_t count = all.copy(static_cast<char*>(into), static_cast<std::size_t>(size),
                                       std::min(file.position, all.size()));
    file.position += count;
    return static_cast<int>(count);
  }

  static int write_on(Handle& file, const void* data, int size) {
    try {
      file.files->output.write({static_cast<const char*>(data), static_cast<std::size_t>(size)});
      return size;
    } catch (...) {  // It may not pass through the library's C frames.
      file.files->failure = std::current_exception();
      return -1;
    }
  }

  static int move(Handle& file, off_t offset, int from) {
    file.position = static_cast<std::size_t>(offset) + (from == MSPACK_SYS_SEEK_CUR ? file.position
                                                        : from == MSPACK_SYS_SEEK_END
                                                            ? file.files->cabinet.size()
                                                            : 0);
    return 0;
  }

  std::string_view cabinet;
  File output;
  std::exception_ptr failure;
};

}  // namespace

void extract_cabinet(std::string_view bytes, const std::string& to, std::uint64_t limit) {
  CabinetFiles files(bytes, to);
  const std::unique_ptr<mscab_decompressor, decltype(&mspack_destroy_cab_decompressor)> reader(
      mspack_create_cab_decompressor(&files), &mspack_destroy_cab_decompressor);
  if (!reader) {
    throw std::bad_alloc();
  }
  const auto close = [&](mscabd_cabinet* cabinet) { reader->close(reader.get(), cabinet); };
  const std::unique_ptr<mscabd_cabinet, decltype(close)> cabinet(reader->open(reader.get(), ""),
                                                                 close);
  if (!cabinet || cabinet->files == nullptr) {
    throw Error("the cabinet's header is damaged");
  }
  check_unpacked_size(cabinet->files->length, limit);
  const int error = reader->extract(reader.get(), cabinet->files, "");
  if (files.failure) {
    std::rethrow_exception(files.failure);
  }
  if (error == MSPACK_ERR_NOMEMORY || error == MSPACK_ERR_OPEN) {
    throw std::bad_alloc();
  }
  if (error != MSPACK_ERR_OK) {
    throw Error("the cabinet is damaged or cut short");
  }
}

}  // namespace symbolicate::worker
