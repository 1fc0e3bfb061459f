#include "formats/symbols/native/packets.h"

#include <span>

#include "symbolicate/error.h"

namespace symbolicate {
namespace {

/// Answers come in parts, so only a worker that has lost its mind sends more.
constexpr std::uint32_t max_packet_size = 1U << 30;

struct PacketHeader {
  PacketKind kind;
  std::uint32_t size;
};

}  // namespace

bool send_packet(const Channel& channel, PacketKind kind, std::string_view bytes,
                 const File* file) {
  const PacketHeader header{kind, static_cast<std::uint32_t>(bytes.size())};
  return channel.send({reinterpret_cast<const char*>(&header), sizeof header}, file) &&
         channel.send(bytes);
}

bool receive_packet(const Channel& channel, Packet& packet, const std::function<void()>& await) {
  const auto fill = [&](std::span<char> into) {
    for (std::size_t count = 1; count > 0 && !into.empty(); into = into.subspan(count)) {
      await();
      count = channel.receive(into, packet.file);
    }
    return into.empty();
  };
  PacketHeader header{};
  packet.file.reset();
  if (!fill({reinterpret_cast<char*>(&header), sizeof header})) {
    return false;
  }
  if (header.size > max_packet_size) {
    throw Error("the reader's answer makes no sense");
  }
  packet.kind = header.kind;
  packet.bytes.resize(header.size);
  return fill(packet.bytes);
}

}  // namespace symbolicate
