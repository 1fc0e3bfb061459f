// What is alike on every system.
#include "base/os/file.h"

#include <utility>

namespace symbolicate {

File::File(std::intptr_t handle, std::string folder)
    : handle_(handle), folder_(std::move(folder)) {}

File::File(File&& other) noexcept { *this = std::move(other); }

File& File::operator=(File&& other) noexcept {
  std::swap(handle_, other.handle_);
  std::swap(folder_, other.folder_);
  std::swap(read_position_, other.read_position_);
  return *this;
}

}  // namespace symbolicate
