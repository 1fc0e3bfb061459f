#include "base/os/channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "base/os/posix/descriptors.h"

namespace symbolicate {
namespace {

/// Bytes, with room for the ancillary data that carries one descriptor.
class Message {
 public:
  Message(char* bytes, std::size_t size) : data_{bytes, size} {
    header_.msg_iov = &data_;
    header_.msg_iovlen = 1;
    header_.msg_control = control_.data();
    header_.msg_controllen = control_.size();
  }
  Message(const Message&) = delete;
  Message& operator=(const Message&) = delete;

  msghdr* header() { return &header_; }

  void attach(const File* file) {
    if (file == nullptr) {
      header_.msg_controllen = 0;
      return;
    }
    const int descriptor = File::Native::descriptor(*file);
    cmsghdr* const attachment = CMSG_FIRSTHDR(&header_);
    attachment->cmsg_len = CMSG_LEN(sizeof descriptor);
    attachment->cmsg_level = SOL_SOCKET;
    attachment->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(attachment), &descriptor, sizeof descriptor);
  }

  void detach(std::optional<File>& file) {
    if (cmsghdr* const attachment = CMSG_FIRSTHDR(&header_)) {
      int descriptor = -1;
      std::memcpy(&descriptor, CMSG_DATA(attachment), sizeof descriptor);
      file = File::Native::adopt(descriptor);
    }
  }

 private:
  iovec data_;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control_{};
  msghdr header_{};
};

}  // namespace

Channel Channel::to_parent() { return Native::adopt(STDIN_FILENO); }

bool Channel::send(std::string_view bytes, const File* file) const {
  for (; !bytes.empty(); file = nullptr) {
    Message message(const_cast<char*>(bytes.data()), bytes.size());
    message.attach(file);
    const ssize_t sent =
        uninterrupted([&] { return sendmsg(end_->descriptor(), message.header(), MSG_NOSIGNAL); });
    if (sent <= 0) {
      return false;
    }
    bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
  return true;
}

std::size_t Channel::receive(std::span<char> into, std::optional<File>& file) const {
  Message message(into.data(), into.size());
  const ssize_t count = uninterrupted(
      [&] { return recvmsg(end_->descriptor(), message.header(), MSG_CMSG_CLOEXEC); });
  if (count <= 0) {
    return 0;
  }
  message.detach(file);
  return static_cast<std::size_t>(count);
}

bool Channel::await_input(std::chrono::milliseconds limit) const {
  pollfd readable{end_->descriptor(), POLLIN, 0};
  return poll(&readable, 1, static_cast<int>(limit.count())) > 0;
}

void Channel::await_hangup() const {
  // A hangup is reported though no event is asked for.
  for (pollfd hangup{end_->descriptor(), 0, 0}; poll(&hangup, 1, -1) <= 0;) {
  }
}

}  // namespace symbolicate
