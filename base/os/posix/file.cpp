#include "base/os/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <utility>
#include <vector>

#include "base/os/environment.h"
#include "base/os/paths.h"
#include "base/os/posix/descriptors.h"

namespace symbolicate {
namespace {

int open_descriptor(ErrorKind otherwise, const std::string& path, int flags) {
  return checked("cannot open", otherwise,
                 [&] { return ::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY); });
}

int duplicate(int descriptor) {
  return checked("cannot open", ErrorKind::machine,
                 [&] { return fcntl(descriptor, F_DUPFD_CLOEXEC, 3); });
}

/// Keeps the signals of a failed write from the host program, whose handlers are not ours to set.
class QuietWrites {
 public:
  QuietWrites() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGPIPE);
    sigaddset(&signals_, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals_, &before_);
  }
  QuietWrites(const QuietWrites&) = delete;
  QuietWrites& operator=(const QuietWrites&) = delete;
  ~QuietWrites() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  /// After a write that failed or fell short.
  void discard_signal() const {
    const int cause = errno;
    const timespec now{};
    sigtimedwait(&signals_, nullptr, &now);
    errno = cause;
  }

 private:
  sigset_t signals_{};
  sigset_t before_{};
};

}  // namespace

File File::open(const std::string& path) {
  return {open_descriptor(ErrorKind::data, path, O_RDONLY)};
}

File File::open_regular(const std::string& path) {
  // Checked first, since merely opening a device can have effects.
  if (file_type(path).value_or(FileType::regular) != FileType::regular) {
    throw Error("not a regular file");
  }
  return {open_descriptor(ErrorKind::data, path, O_RDONLY | O_NONBLOCK)};
}

File File::open_for_writing(const std::string& path) {
  return {open_descriptor(ErrorKind::machine, path, O_WRONLY | O_APPEND)};
}

File File::create(const std::string& path) {
  std::string folder = known_folder(path);
  const int descriptor = uninterrupted(
      [&] { return ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666); });
  if (descriptor < 0) {
    throw_write_error(folder, last_error());
  }
  return {descriptor, std::move(folder)};
}

File File::anonymous() {
  std::string folder = temporary_directory();
  std::string path = join_path(folder, scratch_prefix) + "XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) {
    throw_write_error(folder, last_error());
  }
  unlink(path.c_str());
  return {descriptor, std::move(folder)};
}

File File::standard_input() { return {duplicate(STDIN_FILENO)}; }
File File::standard_output() { return {duplicate(STDOUT_FILENO)}; }

File::~File() {
  if (handle_ != no_handle) {
    close(Native::descriptor(*this));
  }
}

FileStamp File::stamp() const {
  struct stat status{};
  checked("cannot read", ErrorKind::data,
          [&] { return fstat(Native::descriptor(*this), &status); });
  return stamp_from(status);
}

std::size_t File::read(std::span<char> into) const {
  return static_cast<std::size_t>(checked("cannot read", ErrorKind::data, [&] {
    return ::read(Native::descriptor(*this), into.data(), into.size());
  }));
}

bool File::becomes_readable(std::chrono::milliseconds patience) const {
  pollfd readable{Native::descriptor(*this), POLLIN, 0};
  return poll(&readable, 1, static_cast<int>(patience.count())) > 0;
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> into) const {
  std::size_t total = 0;
  for (std::size_t count = 1; count > 0 && total < into.size(); total += count) {
    count = static_cast<std::size_t>(checked("cannot read", ErrorKind::data, [&] {
      return pread(Native::descriptor(*this), &into[total], into.size() - total,
                   static_cast<off_t>(offset + total));
    }));
  }
  return total;
}

void File::write(std::string_view bytes) const {
  const QuietWrites quiet;
  while (!bytes.empty()) {
    const ssize_t count = uninterrupted(
        [&] { return ::write(Native::descriptor(*this), bytes.data(), bytes.size()); });
    if (std::cmp_less(count, bytes.size())) {
      quiet.discard_signal();
    }
    if (count < 0 && !folder_.empty()) {
      throw_write_error(folder_, last_error());
    }
    if (count < 0) {
      throw_system_error("cannot write", ErrorKind::machine);
    }
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

MappedFile::MappedFile(const File& file) : size_(file.size()) {
  if (size_ > 0) {
    void* const data =
        mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, File::Native::descriptor(file), 0);
    if (data == MAP_FAILED) {
      throw_system_error("cannot map");
    }
    data_ = {static_cast<char*>(data), [size = size_](char* mapped) { munmap(mapped, size); }};
  }
}

void require_spare_descriptors(std::string_view action, unsigned count) {
  std::vector<File> held;
  while (held.size() < count) {
    const int descriptor = ::open("/", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 && is_machine_fault(last_error())) {
      throw_system_error(action);
    }
    held.push_back(File::Native::adopt(descriptor));
  }
}

File lock_folder(const std::string& folder) {
  File lock = File::open(folder);
  uninterrupted([&] { return flock(File::Native::descriptor(lock), LOCK_EX); });
  return lock;
}

}  // namespace symbolicate
