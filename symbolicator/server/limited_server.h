#pragma once

#include <cstdint>

#include "symbolicator/server/httplib_releases.h"

namespace symbolicate::server {

/// cpp-httplib's server, with a deadline and a size limit for each whole request. By itself it
/// limits only the silence between two bytes, and keeps a header of any length.
class LimitedServer final : public ServerOfAnyRelease {
 public:
  /// `max_body_bytes` is as sent, with the framing of its chunks.
  explicit LimitedServer(std::uint64_t max_body_bytes);

 private:
  bool process_and_close_socket(socket_t socket) override;

  std::uint64_t max_body_bytes_;
};

}  // namespace symbolicate::server
