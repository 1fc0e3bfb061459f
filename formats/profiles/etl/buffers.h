#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/bytes/window.h"
#include "formats/profiles/etl/compression.h"
#include "formats/profiles/etl/records.h"
#include "symbolicate/report.h"

namespace symbolicate::etl {

/// Reads an .etl file one buffer at a time. A buffer holds whole events of one processor.
class BufferReader {
 public:
  /// `stream` is at the start of a trace, whose buffers may inflate to `limit` bytes in all.
  BufferReader(PeekStream& stream, std::uint64_t limit);

  [[nodiscard]] const LogHeader& header() const { return header_; }
  /// The records of the next sound buffer, valid until the next call; nothing at the end.
  std::optional<std::span<const Record>> next();
  /// After the end: what was lost, while recording or since.
  [[nodiscard]] std::vector<Warning> warnings() const;

 private:
  struct Head;

  [[nodiscard]] bool is_plausible(const Head& head, bool is_searching) const;
  /// Fills `records_` from the buffer that begins here, if it is sound or only cut short.
  bool load(const Head& head);

  PeekStream& stream_;
  std::uint64_t limit_;
  LogHeader header_;
  std::size_t buffer_size_;
  Window window_{stream_};
  Inflater inflater_{header_.compression};
  std::uint64_t bytes_tried_ = 0;
  std::vector<Record> records_;

  std::uint64_t sound_buffers_ = 0;
  std::uint64_t flagged_buffers_ = 0;
  std::uint64_t damaged_places_ = 0;
  std::uint64_t damaged_bytes_ = 0;
  std::uint64_t first_damage_ = 0;
  bool is_cut_ = false;
};

}  // namespace symbolicate::etl
