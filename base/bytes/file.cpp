#include "base/bytes/file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <optional>
#include <utility>

#include "base/bytes/scratch.h"
#include "base/errors.h"
#include "base/text.h"

namespace symbolicate {
namespace {

/// The result of a system call, which is repeated if a signal interrupts it.
template <typename Call>
auto checked(std::string_view action, Call call) {
  for (;;) {
    const auto result = call();
    if (result >= 0) {
      return result;
    }
    if (errno != EINTR) {
      throw_system_error(action);
    }
  }
}

int open_descriptor(std::string_view action, const std::string& path, int flags) {
  return checked(action, [&] { return ::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, 0666); });
}

int duplicate(int descriptor) {
  return checked("cannot open", [&] { return fcntl(descriptor, F_DUPFD_CLOEXEC, 3); });
}

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status{};
  const bool found = path.find('\0') == std::string::npos && stat(path.c_str(), &status) == 0;
  return found ? std::optional(status) : std::nullopt;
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
  ~QuietWrites() {
    const timespec now{};
    sigtimedwait(&signals_, nullptr, &now);
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  sigset_t signals_{};
  sigset_t before_{};
};

class FileStream final : public Stream {
 public:
  explicit FileStream(File file) : file_(std::move(file)), size_(file_.size()) {}
  std::size_t read(std::span<char> into) override { return file_.read(into); }
  [[nodiscard]] std::uint64_t size_hint() const override { return size_; }

 private:
  File file_;
  std::uint64_t size_;
};

}  // namespace

File File::open(const std::string& path) {
  return File(open_descriptor("cannot open", path, O_RDONLY));
}

File File::open_regular(const std::string& path) {
  // Checked first, since merely opening a device can have effects.
  if (path_exists(path) && !is_regular_file(path)) {
    throw Error("not a regular file");
  }
  return File(open_descriptor("cannot open", path, O_RDONLY | O_NONBLOCK));
}

File File::open_for_writing(const std::string& path) {
  return File(open_descriptor("cannot open", path, O_WRONLY | O_APPEND));
}

File File::create(const std::string& path) {
  return File(open_descriptor("cannot create", path, O_RDWR | O_CREAT | O_EXCL));
}

File File::anonymous() {
  const std::string folder = temporary_directory();
  std::string path = join_path(folder, Scratch::name_prefix) + "XXXXXX";
  File file(checked("cannot create a scratch file in " + folder,
                    [&] { return mkostemp(path.data(), O_CLOEXEC); }));
  unlink(path.c_str());
  return file;
}

File File::standard_input() { return File(duplicate(STDIN_FILENO)); }
File File::standard_output() { return File(duplicate(STDOUT_FILENO)); }

File::File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

File::~File() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

std::uint64_t File::size() const {
  struct stat status{};
  checked("cannot read", [&] { return fstat(descriptor_, &status); });
  return S_ISREG(status.st_mode) ? static_cast<std::uint64_t>(status.st_size) : 0;
}

std::size_t File::read(std::span<char> into) const {
  return static_cast<std::size_t>(
      checked("cannot read", [&] { return ::read(descriptor_, into.data(), into.size()); }));
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> into) const {
  std::size_t total = 0;
  for (std::size_t count = 1; count > 0 && total < into.size(); total += count) {
    count = static_cast<std::size_t>(checked("cannot read", [&] {
      return pread(descriptor_, &into[total], into.size() - total,
                   static_cast<off_t>(offset + total));
    }));
  }
  return total;
}

void File::write(std::string_view bytes) const {
  const QuietWrites quiet;
  while (!bytes.empty()) {
    bytes.remove_prefix(static_cast<std::size_t>(
        checked("cannot write", [&] { return ::write(descriptor_, bytes.data(), bytes.size()); })));
  }
}

std::unique_ptr<Stream> stream_of(File file) {
  return std::make_unique<FileStream>(std::move(file));
}

void copy_stream(Stream& stream, const File& file) {
  Buffer buffer;
  for (; read_more(stream, buffer); buffer.resize(0)) {
    file.write(buffer.view());
  }
}

MappedFile::MappedFile(const File& file) : size_(file.size()) {
  if (size_ > 0) {
    void* const data = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
    if (data == MAP_FAILED) {
      throw_system_error("cannot map");
    }
    data_ = {static_cast<char*>(data), [size = size_](char* mapped) { munmap(mapped, size); }};
  }
}

bool path_exists(const std::string& path) { return status_of(path).has_value(); }

bool is_directory(const std::string& path) {
  const auto status = status_of(path);
  return status && S_ISDIR(status->st_mode);
}

bool is_regular_file(const std::string& path) {
  const auto status = status_of(path);
  return status && S_ISREG(status->st_mode);
}

std::string file_identity(const std::string& path) {
  const auto status = status_of(path);
  return status ? fmt::format("{}:{}", status->st_dev, status->st_ino) : "";
}

std::string join_path(std::string_view folder, std::string_view name) {
  while (consume_prefix(name, "/")) {
  }
  return fmt::format("{}{}{}", folder, folder.empty() || folder.ends_with('/') ? "" : "/", name);
}

std::string parent_path(const std::string& path) {
  const std::string parent = std::filesystem::path(path).parent_path();
  return parent.empty() ? "." : parent;
}

void make_directories(const std::string& path) {
  std::error_code error;
  if (std::filesystem::create_directories(path, error); error) {
    throw Error(fmt::format("cannot make the directory {}: {}", path, error.message()));
  }
}

void publish_file(const std::string& from, const std::string& to) {
  make_directories(parent_path(to));
  checked("cannot write " + to, [&] { return rename(from.c_str(), to.c_str()); });
}

bool is_safe_file_name(std::string_view name) {
  return !name.empty() && name != "." && name != ".." &&
         name.find_first_of(std::string_view("/\\\0", 3)) == std::string_view::npos;
}

}  // namespace symbolicate
