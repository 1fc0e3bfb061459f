#include "formats/symbols/native/protocol.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace symbolicate::protocol {
namespace {

/// Answers come in parts, so only a worker that has lost its mind sends more.
constexpr std::uint32_t max_packet_size = 1U << 30;

struct Header {
  PacketKind kind;
  std::uint32_t size;
};

/// The ancillary data that carries one descriptor.
struct Attachment {
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> bytes{};

  msghdr message(iovec& data) {
    msghdr message{};
    message.msg_iov = &data;
    message.msg_iovlen = 1;
    message.msg_control = bytes.data();
    message.msg_controllen = bytes.size();
    return message;
  }
};

bool send_all(int socket, std::string_view bytes, int descriptor = -1) {
  while (!bytes.empty()) {
    Attachment attachment;
    iovec data{const_cast<char*>(bytes.data()), bytes.size()};
    msghdr message = attachment.message(data);
    cmsghdr* header = CMSG_FIRSTHDR(&message);
    header->cmsg_len = CMSG_LEN(sizeof descriptor);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
    message.msg_controllen = descriptor < 0 ? 0 : message.msg_controllen;
    if (const ssize_t sent = sendmsg(socket, &message, MSG_NOSIGNAL); sent > 0) {
      bytes.remove_prefix(static_cast<std::size_t>(sent));
      descriptor = -1;
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool receive_all(int socket, std::span<char> into, int& descriptor,
                 const std::function<void()>& await) {
  while (!into.empty()) {
    await();
    Attachment attachment;
    iovec data{into.data(), into.size()};
    msghdr message = attachment.message(data);
    if (const ssize_t got = recvmsg(socket, &message, MSG_CMSG_CLOEXEC); got > 0) {
      into = into.subspan(static_cast<std::size_t>(got));
      if (cmsghdr* header = CMSG_FIRSTHDR(&message)) {
        std::memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
      }
    } else if (got == 0 || errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace

bool send_packet(int socket, PacketKind kind, std::string_view bytes, int descriptor) {
  const Header header{kind, static_cast<std::uint32_t>(bytes.size())};
  return send_all(socket, {reinterpret_cast<const char*>(&header), sizeof header}, descriptor) &&
         send_all(socket, bytes);
}

bool receive_packet(int socket, Packet& packet, const std::function<void()>& await) {
  Header header{};
  packet.descriptor = -1;
  if (!receive_all(socket, {reinterpret_cast<char*>(&header), sizeof header}, packet.descriptor,
                   await) ||
      header.size > max_packet_size) {
    return false;
  }
  packet.kind = header.kind;
  packet.bytes.resize(header.size);
  return receive_all(socket, packet.bytes, packet.descriptor, await);
}

}  // namespace symbolicate::protocol
