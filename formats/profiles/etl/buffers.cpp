#include "formats/profiles/etl/buffers.h"

#include <fmt/core.h>

#include <algorithm>

namespace symbolicate::etl {
namespace {

constexpr std::size_t largest_buffer = std::size_t{16} << 20;  // That Windows allows.

}  // namespace

struct BufferReader::Head {
  explicit Head(std::string_view bytes)
      : size(number_at<std::uint32_t>(bytes, 0)),
        used(number_at<std::uint32_t>(bytes, 0x30)),
        flags(number_at<std::uint16_t>(bytes, 0x34)),
        cpu(number_at<std::uint16_t>(bytes, 0x28) & ((flags & 0x20) != 0 ? 0xffff : 0xff)) {}

  [[nodiscard]] bool is_compressed() const { return (flags & 0x40) != 0; }
  [[nodiscard]] bool tells_of_loss() const { return (flags & 0x06) != 0; }

  std::size_t size;  ///< In the file.
  std::size_t used;  ///< With this header, once inflated.
  std::uint16_t flags;
  std::uint16_t cpu;
};

BufferReader::BufferReader(PeekStream& stream, std::uint64_t limit)
    : stream_(stream),
      limit_(limit),
      header_(read_log_header(stream.head())),
      buffer_size_(std::min(
          largest_buffer, std::max<std::size_t>(header_.buffer_size, Head(stream.head()).size))) {}

bool BufferReader::is_plausible(const Head& head, bool is_searching) const {
  if (head.used < buffer_header_size + (is_searching ? 8 : 0) || head.used > buffer_size_) {
    return false;
  }
  return head.is_compressed() ? head.size > buffer_header_size && head.size <= 2 * buffer_size_
         : is_searching       ? head.size == buffer_size_
                              : head.size >= head.used && head.size <= buffer_size_;
}

bool BufferReader::load(const Head& head) {
  check_unpacked_size(bytes_tried_ += head.used, limit_);
  const std::string_view stored = window_.peek(head.size).substr(buffer_header_size);
  const bool is_whole = buffer_header_size + stored.size() == head.size;
  const std::size_t size = head.used - buffer_header_size;
  std::string_view content =
      head.is_compressed() ? inflater_.inflate(stored, size) : stored.substr(0, size);
  // A cut that falls inside a code of the compression spoils only that code.
  for (std::size_t less = 1;
       !is_whole && content.empty() && less < 12 && less < stored.size() && head.is_compressed();
       ++less) {
    content = inflater_.inflate(stored.substr(0, stored.size() - less), size);
  }
  records_.clear();
  const bool is_sound = split_records(content, head.cpu, records_) && content.size() == size;
  is_cut_ |= !is_whole && content.size() <= size;
  return is_whole ? is_sound : is_cut_;
}

std::optional<std::span<const Record>> BufferReader::next() {
  // After damage, the next buffer is searched for: in a compressed file it may begin anywhere.
  const std::uint64_t start = window_.position();
  bool is_blank = true;
  std::optional<Head> found;
  for (std::string_view bytes; !found && !(bytes = window_.peek(buffer_header_size)).empty();) {
    const char first = bytes.front();
    if (bytes.size() < buffer_header_size) {
      is_cut_ |= window_.position() == start;
    } else if (const Head head(bytes);
               is_plausible(head, window_.position() != start) && load(head)) {
      found = head;
      break;
    }
    is_blank &= first == 0;
    window_.take(1);
  }
  // A file that was given its size in advance ends in zeros.
  if (window_.position() != start && (found || (!is_blank && !is_cut_))) {
    first_damage_ = damaged_places_++ == 0 ? start : first_damage_;
    damaged_bytes_ += window_.position() - start;
  }
  if (!found) {
    return std::nullopt;
  }
  ++sound_buffers_;
  flagged_buffers_ += found->tells_of_loss() ? 1U : 0U;
  window_.take(found->size);
  return records_;
}

std::vector<Warning> BufferReader::warnings() const {
  std::vector<Warning> warnings;
  if (header_.events_lost != 0 || header_.buffers_lost != 0) {
    warnings.push_back({"lost-events", fmt::format("the trace lost {} events and {} buffers",
                                                   header_.events_lost, header_.buffers_lost)});
  } else if (flagged_buffers_ != 0) {
    warnings.push_back(
        {"lost-events", fmt::format("the trace lost events before {} buffers", flagged_buffers_)});
  }
  if (damaged_places_ != 0) {
    warnings.push_back({"damaged-buffer",
                        fmt::format("damaged buffers were skipped: {} bytes in {} {}, from byte {}",
                                    damaged_bytes_, damaged_places_,
                                    damaged_places_ == 1 ? "place" : "places", first_damage_)});
  }
  constexpr std::uint32_t circular = 0x2;
  constexpr std::uint32_t one_of_a_series = 0x8;
  const std::uint64_t missing =
      header_.buffers - std::min<std::uint64_t>(header_.buffers, sound_buffers_);
  // However well it was compressed, a buffer took more room than its header.
  const std::uint64_t least_size = header_.compression > 1 && (header_.mode & 0x400'0000) != 0
                                       ? buffer_header_size
                                       : buffer_size_;
  const bool lacks_buffers = missing > (damaged_bytes_ + least_size - 1) / least_size;
  if (is_cut_ || stream_.was_cut() ||
      (lacks_buffers && (header_.mode & (circular | one_of_a_series)) == 0)) {
    warnings.push_back({"truncated", fmt::format("it is cut short at byte {}; the closing lists of "
                                                 "stacks, images and files may be lost",
                                                 window_.position())});
  } else if (lacks_buffers && (header_.mode & circular) != 0) {
    warnings.push_back({"buffer-wrapped", fmt::format("the circular file wrapped, so its first {} "
                                                      "buffers are lost",
                                                      missing)});
  } else if (header_.end_date == 0 && header_.buffers == 0) {
    warnings.push_back(
        {"unfinished", "its session was not stopped, so its last events may be missing", true});
  }
  return warnings;
}

}  // namespace symbolicate::etl
