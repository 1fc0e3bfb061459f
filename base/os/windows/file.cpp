#include "base/os/file.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "base/os/environment.h"
#include "base/os/paths.h"
#include "base/os/windows/system.h"

namespace symbolicate {
namespace {

using namespace std::chrono_literals;

/// One call takes a 32-bit size.
DWORD portion_of(std::size_t size) {
  return static_cast<DWORD>(std::min(size, std::size_t{1} << 30));
}

OVERLAPPED at_offset(std::uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return place;
}

File open_existing(const std::string& path, DWORD access, ErrorKind otherwise) {
  Handle file = open_shared(path, access, OPEN_EXISTING, 0);
  if (!file) {
    const std::error_code cause = last_error();
    throw_system_error("cannot open",
                       is_directory(path) ? make_error_code(std::errc::is_a_directory) : cause,
                       otherwise);
  }
  return File::Native::adopt(std::move(file));
}

File create_new(const std::string& path, DWORD flags) {
  std::string folder = known_folder(path);
  Handle file = open_shared(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW, flags);
  if (!file) {
    throw_write_error(folder, last_error());
  }
  return File::Native::adopt(std::move(file), std::move(folder));
}

File duplicate(DWORD standard_stream) {
  HANDLE copy = nullptr;
  check(DuplicateHandle(GetCurrentProcess(), GetStdHandle(standard_stream), GetCurrentProcess(),
                        &copy, 0, FALSE, DUPLICATE_SAME_ACCESS) != 0,
        "cannot open", ErrorKind::machine);
  return File::Native::adopt(Handle(copy));
}

std::size_t read_some(HANDLE file, std::span<char> into, OVERLAPPED* place) {
  DWORD count = 0;
  const bool has_read = ReadFile(file, into.data(), portion_of(into.size()), &count, place) != 0;
  check(has_read || GetLastError() == ERROR_HANDLE_EOF || last_error() == std::errc::broken_pipe,
        "cannot read", ErrorKind::data);
  return count;
}

}  // namespace

File File::open(const std::string& path) {
  return open_existing(path, GENERIC_READ, ErrorKind::data);
}

File File::open_regular(const std::string& path) {
  // Checked first, since merely opening a device can have effects.
  if (file_type(path).value_or(FileType::regular) != FileType::regular) {
    throw Error("not a regular file");
  }
  return open(path);
}

File File::open_for_writing(const std::string& path) {
  return open_existing(path, GENERIC_WRITE, ErrorKind::machine);
}

File File::create(const std::string& path) { return create_new(path, 0); }

File File::anonymous() {
  return create_new(join_path(temporary_directory(), scratch_prefix) + random_letters(),
                    FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
}

File File::standard_input() {
  File input = duplicate(STD_INPUT_HANDLE);
  // An earlier command may have read some of a redirected file.
  if (LARGE_INTEGER position{};
      GetFileType(Native::handle(input)) == FILE_TYPE_DISK &&
      SetFilePointerEx(Native::handle(input), {}, &position, FILE_CURRENT) != 0) {
    input.read_position_ = static_cast<std::uint64_t>(position.QuadPart);
  }
  return input;
}

File File::standard_output() { return duplicate(STD_OUTPUT_HANDLE); }

File::~File() {
  if (handle_ != no_handle) {
    CloseHandle(Native::handle(*this));
  }
}

FileStamp File::stamp() const { return stamp_from(Native::handle(*this)); }

std::size_t File::read(std::span<char> into) const {
  const HANDLE file = Native::handle(*this);
  OVERLAPPED place = at_offset(read_position_);
  std::size_t count = read_some(file, into, GetFileType(file) == FILE_TYPE_DISK ? &place : nullptr);
  // A program may write nothing to a pipe, which is not its end.
  while (count == 0 && !into.empty() && GetFileType(file) == FILE_TYPE_PIPE &&
         PeekNamedPipe(file, nullptr, 0, nullptr, nullptr, nullptr) != 0) {
    count = read_some(file, into, nullptr);
  }
  read_position_ += count;
  return count;
}

bool File::becomes_readable(std::chrono::milliseconds patience) const {
  const HANDLE file = Native::handle(*this);
  if (DWORD mode = 0; GetConsoleMode(file, &mode) != 0) {
    return WaitForSingleObject(file, static_cast<DWORD>(patience.count())) == WAIT_OBJECT_0;
  }
  // Nothing can wait for a pipe without reading it. All else is readable, if only to say so.
  const auto start = std::chrono::steady_clock::now();
  for (DWORD count = 0;
       PeekNamedPipe(file, nullptr, 0, nullptr, &count, nullptr) != 0 && count == 0;) {
    const auto waited = std::chrono::steady_clock::now() - start;
    if (waited >= patience) {
      return false;
    }
    Sleep(waited < 1ms ? 0 : 1);  // A question often follows an answer at once.
  }
  return true;
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> into) const {
  if (offset > std::uint64_t{INT64_MAX}) {  // Such offsets have special meanings.
    throw_system_error("cannot read", make_error_code(std::errc::invalid_argument));
  }
  std::size_t total = 0;
  for (std::size_t count = 1; count > 0 && total < into.size(); total += count) {
    OVERLAPPED place = at_offset(offset + total);
    count = read_some(Native::handle(*this), into.subspan(total), &place);
  }
  return total;
}

void File::write(std::string_view bytes) const {
  const bool is_ours = !folder_.empty();
  if (!is_ours && write_to_console(Native::handle(*this), bytes)) {
    return;
  }
  for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
    OVERLAPPED at_end = at_offset(~std::uint64_t{0});
    const bool has_written =
        WriteFile(Native::handle(*this), bytes.data(), portion_of(bytes.size()), &count,
                  is_ours ? &at_end : nullptr) != 0;
    if (!has_written && is_ours) {
      throw_write_error(folder_, last_error());
    }
    check(has_written, "cannot write", ErrorKind::machine);
  }
}

MappedFile::MappedFile(const File& file) : size_(file.size()) {
  if (size_ > 0) {
    const Handle mapping(
        CreateFileMappingW(File::Native::handle(file), nullptr, PAGE_READONLY, 0, 0, nullptr));
    void* const data = mapping ? MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, size_) : nullptr;
    check(data != nullptr, "cannot map", ErrorKind::data);
    data_ = {static_cast<char*>(data), UnmapViewOfFile};
  }
}

// A process may have 16 million handles.
void require_spare_descriptors(std::string_view /*action*/, unsigned /*count*/) {}

// A folder cannot be locked, so this holds a file in it that goes when it is closed.
File lock_folder(const std::string& folder) {
  const std::wstring name = system_path(join_path(folder, scratch_prefix) + "lock");
  // Access is denied in a folder that is not ours, and for a moment while the file is removed.
  for (int denials = 0; denials < 20; std::this_thread::sleep_for(2ms)) {
    const HANDLE lock = CreateFileW(name.c_str(), GENERIC_WRITE, 0, nullptr, OPEN_ALWAYS,
                                    FILE_FLAG_DELETE_ON_CLOSE, nullptr);
    if (lock != INVALID_HANDLE_VALUE) {
      return File::Native::adopt(Handle(lock));
    }
    denials += GetLastError() == ERROR_SHARING_VIOLATION ? 0 : 1;
  }
  return File::Native::adopt(Handle(INVALID_HANDLE_VALUE));
}

}  // namespace symbolicate
