#include "worker/windows/cabinet.h"

#include <mspack.h>

#include <memory>

#include "base/bytes/stream.h"
#include "base/errors.h"
#include "base/os/file.h"

namespace symbolicate::worker {

void extract_cabinet(const std::string& path, const std::string& to, std::uint64_t limit) {
  const std::unique_ptr<mscab_decompressor, decltype(&mspack_destroy_cab_decompressor)> reader(
      mspack_create_cab_decompressor(nullptr), &mspack_destroy_cab_decompressor);
  if (!reader) {
    throw std::bad_alloc();
  }
  const auto close = [&](mscabd_cabinet* cabinet) { reader->close(reader.get(), cabinet); };
  const std::unique_ptr<mscabd_cabinet, decltype(close)> cabinet(
      reader->open(reader.get(), path.c_str()), close);
  if (!cabinet || cabinet->files == nullptr) {
    require_spare_descriptors("cannot open the cabinet");
    throw Error("the cabinet's header is damaged");
  }
  check_unpacked_size(cabinet->files->length, limit);
  const int error = reader->extract(reader.get(), cabinet->files, to.c_str());
  if (error == MSPACK_ERR_NOMEMORY) {
    throw std::bad_alloc();
  }
  if (error == MSPACK_ERR_OPEN || error == MSPACK_ERR_WRITE) {
    throw_system_error("cannot write the cabinet's file to " + to, ErrorKind::machine);
  }
  if (error != MSPACK_ERR_OK) {
    throw Error("the cabinet is damaged or cut short");
  }
}

}  // namespace symbolicate::worker
