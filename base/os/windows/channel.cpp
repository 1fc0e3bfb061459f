#include "base/os/channel.h"

#include <algorithm>
#include <utility>

#include "base/os/windows/channel_end.h"

namespace symbolicate {
namespace {

Handle new_event() {
  Handle event(CreateEventW(nullptr, TRUE, FALSE, nullptr));
  check(event != nullptr, "cannot make a channel", ErrorKind::machine);
  return event;
}

bool has_begun(BOOL result) { return result != 0 || GetLastError() == ERROR_IO_PENDING; }

/// Waits for a read or write, and returns its size; 0 if the other side has gone.
std::size_t finish(Channel::Native& end, OVERLAPPED& transfer) {
  DWORD count = 0;
  return GetOverlappedResult(end.pipe.get(), &transfer, &count, TRUE) != 0 ? count : 0;
}

bool begin_read(Channel::Native& end, void* into, std::size_t size) {
  end.reading = {};
  end.reading.hEvent = end.has_read.get();
  return has_begun(ReadFile(end.pipe.get(), into, static_cast<DWORD>(size), nullptr, &end.reading));
}

/// False if the other side has gone.
bool ask_for_header(Channel::Native& end) {
  end.is_awaiting_header =
      end.is_awaiting_header || begin_read(end, &end.header, sizeof end.header);
  return end.is_awaiting_header;
}

bool write_all(Channel::Native& end, const void* bytes, std::size_t size) {
  OVERLAPPED writing{};
  writing.hEvent = end.has_written.get();
  return has_begun(WriteFile(end.pipe.get(), bytes, static_cast<DWORD>(size), nullptr, &writing)) &&
         finish(end, writing) == size;
}

bool is_between_sends(const Channel::Native& end) {
  return end.is_awaiting_header || end.header.size == 0;
}

}  // namespace

Channel::Native::Native(Handle pipe_end, Handle other_process)
    : pipe(std::move(pipe_end)),
      peer(std::move(other_process)),
      has_read(new_event()),
      has_written(new_event()) {}

Channel::Native::~Native() {
  if (is_awaiting_header) {  // The system must not write to this once it is freed.
    CancelIoEx(pipe.get(), &reading);
    finish(*this, reading);
  }
}

Channel Channel::to_parent() {
  const HANDLE pipe = GetStdHandle(STD_INPUT_HANDLE);
  ULONG parent = 0;
  GetNamedPipeServerProcessId(pipe, &parent);
  return Channel(
      std::make_shared<Native>(Handle(pipe), Handle(OpenProcess(SYNCHRONIZE, FALSE, parent))));
}

bool Channel::send(std::string_view bytes, const File* file) const {
  if (bytes.empty()) {
    return true;
  }
  Native::Header header{nullptr, bytes.size()};
  if (file != nullptr &&
      DuplicateHandle(GetCurrentProcess(), File::Native::handle(*file), end_->peer.get(),
                      &header.file, 0, FALSE, DUPLICATE_SAME_ACCESS) == 0) {
    return false;
  }
  return write_all(*end_, &header, sizeof header) && write_all(*end_, bytes.data(), bytes.size());
}

std::size_t Channel::receive(std::span<char> into, std::optional<File>& file) const {
  Native& end = *end_;
  if (is_between_sends(end)) {
    const bool has_header = ask_for_header(end) && finish(end, end.reading) == sizeof end.header;
    end.is_awaiting_header = false;
    if (!has_header) {
      end.header = {};
      return 0;
    }
    if (end.header.file != nullptr) {
      file = File::Native::adopt(Handle(end.header.file));
    }
  }
  const std::size_t wanted = std::min<std::size_t>(into.size(), end.header.size);
  const std::size_t count = begin_read(end, into.data(), wanted) ? finish(end, end.reading) : 0;
  end.header.size -= count;
  return count;
}

bool Channel::await_input(std::chrono::milliseconds limit) const {
  return !is_between_sends(*end_) || !ask_for_header(*end_) ||
         WaitForSingleObject(end_->has_read.get(), static_cast<DWORD>(limit.count())) !=
             WAIT_TIMEOUT;
}

// Without a handle of the other process, only a read can tell that it has gone.
void Channel::await_hangup() const {
  if (WaitForSingleObject(end_->peer.get(), INFINITE) == WAIT_FAILED) {
    Sleep(INFINITE);
  }
}

}  // namespace symbolicate
