#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/channel.h"

// How the library and its worker frame what they say to each other.
namespace symbolicate {

enum class PacketKind : std::uint32_t {
  request,        ///< A Request, with the file that it is about.
  close,          ///< A table's number. It has no answer.
  progress,       ///< Empty: the worker is still getting on.
  part,           ///< A part of the answer.
  done,           ///< The table's warnings so far.
  failed,         ///< The text of an error that the file is to blame for.
  machine_fault,  ///< The text of one that it is not.
  ready,          ///< Empty, and the worker's first: until then, no file is to blame for its end.
};

struct Packet {
  PacketKind kind{};
  std::string bytes{};
  std::optional<File> file{};
};

/// False if the other side has gone.
bool send_packet(const Channel& channel, PacketKind kind, std::string_view bytes,
                 const File* file = nullptr);
/// Likewise. `await` is called before each read, and returns once there is something to read.
bool receive_packet(const Channel& channel, Packet& packet, const std::function<void()>& await);

}  // namespace symbolicate
