#include "base/bytes/text_stream.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "base/os/encoding.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

/// Moves what follows `position` to the front, and reads on. False at the end of the stream.
bool refill_after(std::size_t& position, Buffer& buffer, Stream& source) {
  constexpr std::size_t step = std::size_t{128} << 10;
  const std::string_view rest = buffer.view().substr(position);
  if (position > 0) {
    std::ranges::copy(rest, buffer.data());
    buffer.resize(rest.size());
    position = 0;
  }
  const std::size_t count = read_fully(source, buffer.room(step));
  buffer.resize(rest.size() + count);
  return count > 0;
}

class DecodingStream final : public Stream {
 public:
  DecodingStream(Stream& source, const std::string& encoding, std::unique_ptr<Stream> owned = {})
      : source_(source), owned_(std::move(owned)), decoder_(encoding) {}

  std::size_t read(std::span<char> into) override {
    while (delivered_ == decoded_.size()) {
      if (!refill_after(consumed_, raw_, source_)) {
        return 0;
      }
      consumed_ = decoder_.decode(raw_.view(), decoded_);
      delivered_ = 0;
    }
    const std::size_t count = decoded_.copy(into.data(), into.size(), delivered_);
    delivered_ += count;
    return count;
  }
  [[nodiscard]] bool was_cut() const override { return source_.was_cut(); }

 private:
  Stream& source_;
  std::unique_ptr<Stream> owned_;
  Decoder decoder_;
  Buffer raw_;
  std::size_t consumed_ = 0;
  std::string decoded_;
  std::size_t delivered_ = 0;
};

}  // namespace

std::unique_ptr<Stream> decode(Stream& source, const std::string& encoding) {
  return std::make_unique<DecodingStream>(source, encoding);
}

UnmarkedText remove_byte_order_mark(std::unique_ptr<PeekStream> source, std::uint64_t limit) {
  const std::string_view head = source->head();
  if (head.starts_with("\xEF\xBB\xBF")) {
    source->skip(3);
    return {std::move(source), true};
  }
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
    Stream& marked = *source;
    auto decoded = std::make_unique<DecodingStream>(marked, "UTF-16", std::move(source));
    return {std::make_unique<PeekStream>(std::move(decoded), limit), true};
  }
  return {std::move(source), false};
}

bool LineReader::refill() {
  if (buffer_.size() - position_ > max_line_size) {
    throw Error(
        fmt::format("line {}: longer than the limit of {} MiB", number_ + 1, max_line_size >> 20));
  }
  return refill_after(position_, buffer_, source_);
}

std::optional<std::string_view> LineReader::next() {
  std::size_t newline = buffer_.view().find('\n', position_);
  while (newline == std::string_view::npos && refill()) {
    newline = buffer_.view().find('\n');
  }
  const bool is_ended = newline != std::string_view::npos;
  std::string_view line = buffer_.view().substr(position_, newline - position_);
  if (line.empty() && !is_ended) {
    return std::nullopt;
  }
  position_ += line.size() + (is_ended ? 1 : 0);
  ++number_;
  ending_ = !is_ended ? "" : line.ends_with('\r') ? "\r\n" : "\n";
  while (line.ends_with('\r')) {
    line.remove_suffix(1);
  }
  return line;
}

}  // namespace symbolicate
