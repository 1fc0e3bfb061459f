#pragma once

#include <cstdint>

#include "base/os/channel.h"
#include "base/os/windows/system.h"

namespace symbolicate {

/// One end of a named pipe. It is overlapped, or else a read that waits would hold up each write.
struct Channel::Native {
  /// Comes before the bytes of each `send`.
  struct Header {
    HANDLE file = nullptr;  ///< Already the receiver's.
    std::uint64_t size = 0;
  };

  Native(Handle pipe_end, Handle other_process);
  ~Native();

  Handle pipe;
  Handle peer;
  Handle has_read;
  Handle has_written;
  OVERLAPPED reading{};
  bool is_awaiting_header = false;
  Header header{};  ///< Of what is yet to be received.
};

}  // namespace symbolicate
