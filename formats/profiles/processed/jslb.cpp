#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "base/json/emit.h"
#include "base/scan.h"
#include "formats/profiles/processed/reader.h"
#include "formats/profiles/processed/versions.h"
#include "symbolicate/error.h"

// A JSLB file is JSON whose large parts are stored apart, as slabs of binary numbers or of more
// JSON. We put them back in place, so that one reader serves both forms.
namespace symbolicate::processed {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t header_size = 20;
constexpr std::size_t entry_size = 12;
constexpr unsigned max_depth = 64;
/// Slabs that overlap, or are used over and over, may add up to this many times the file.
constexpr std::uint64_t max_reuse = 4;

class BufferSink final : public Sink {
 public:
  Buffer text;

 private:
  void consume(Buffer& chunk) override { text.append(chunk.view()); }
};

class Container {
 public:
  explicit Container(std::string_view file) : file_(file), bytes_left_(file.size() * max_reuse) {}

  Buffer to_json() && {
    if (word_at(8) != 1) {
      throw Error(fmt::format("JSLB version {} is not 1, the one that we can read", word_at(8)));
    }
    write_slab(word_at(16), 0);
    out_.finish();
    return std::move(out_.text);
  }

 private:
  [[nodiscard]] std::string_view bytes_at(std::uint64_t offset, std::uint64_t size) const {
    if (offset + size > file_.size()) {
      throw Error(fmt::format("cut short: it has {} bytes, and refers to byte {}", file_.size(),
                              offset + size));
    }
    return file_.substr(offset, size);
  }

  [[nodiscard]] std::uint32_t word_at(std::uint64_t offset) const {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes_at(offset, sizeof word).data(), sizeof word);
    return word;
  }

  void write_slab(std::uint64_t index, unsigned depth) {
    if (index >= word_at(12)) {
      throw Error(fmt::format("it refers to slab {}, but has only {}", index, word_at(12)));
    }
    const std::uint64_t entry = header_size + index * entry_size;
    const std::string_view bytes = bytes_at(word_at(entry + 4), word_at(entry + 8));
    if (depth == max_depth || bytes.size() > bytes_left_) {
      throw Error(fmt::format("slab {} refers to itself, or is used too often", index));
    }
    bytes_left_ -= bytes.size();
    switch (word_at(entry)) {
      case 0:
        return write_numbers<std::int8_t>(bytes);
      case 1:
        return write_numbers<std::uint8_t>(bytes);
      case 2:
        return write_numbers<std::int16_t>(bytes);
      case 3:
        return write_numbers<std::uint16_t>(bytes);
      case 4:
        return write_numbers<std::int32_t>(bytes);
      case 5:
        return write_numbers<std::uint32_t>(bytes);
      case 6:
        return write_numbers<float>(bytes);
      case 7:
        return write_numbers<double>(bytes);
      case 8:
        return write_numbers<std::int64_t>(bytes);
      case 9:
        return write_numbers<std::uint64_t>(bytes);
      case 10:
        return write_json(bytes, depth);
      default:
        throw Error(fmt::format("slab {} is of the unknown type {}", index, word_at(entry)));
    }
  }

  template <typename Number>
  void write_numbers(std::string_view bytes) {
    out_.put('[');
    for (std::size_t at = 0; at + sizeof(Number) <= bytes.size(); at += sizeof(Number)) {
      Number number{};
      std::memcpy(&number, &bytes[at], sizeof number);
      out_.write(at == 0 ? "" : ",");
      if constexpr (std::is_floating_point_v<Number>) {
        json::emit_number(out_, number);
      } else if (number >= 0) {
        json::emit_integer(out_, static_cast<std::make_unsigned_t<Number>>(number));
      } else {
        json::emit_number(out_, static_cast<double>(number));
      }
    }
    out_.put(']');
  }

  /// `{"$s": N}` stands for slab N. No JSON string can hold that, since its quotes would be
  /// escaped.
  void write_json(std::string_view text, unsigned depth) {
    constexpr std::string_view key = R"("$s")";
    const auto skip_space = [](std::string_view& rest) {
      take_while(rest, [](char c) { return c <= ' ' && c > 0; });
    };
    for (auto at = text.find(key); at != std::string_view::npos; at = text.find(key)) {
      std::string_view before = trim(text.substr(0, at));
      std::string_view after = text.substr(at + key.size());
      skip_space(after);
      const bool is_member = consume_suffix(before, "{") && consume_prefix(after, ":");
      skip_space(after);
      const auto index = take_decimal(after);
      skip_space(after);
      if (is_member && index && consume_prefix(after, "}")) {
        out_.write(before);
        write_slab(*index, depth + 1);
        text = after;
      } else {
        out_.write(text.substr(0, at + key.size()));
        text.remove_prefix(at + key.size());
      }
    }
    out_.write(text);
  }

  std::string_view file_;
  std::uint64_t bytes_left_;
  BufferSink out_;
};

}  // namespace

bool is_jslb(std::string_view head) { return head.starts_with(jslb_magic); }

std::optional<Profile> read_jslb(PeekStream& stream, const ReadContext& context) {
  Buffer text = Container(read_all(stream).view()).to_json();
  check_unpacked_size(text.size(), context.options.max_unpacked_bytes);
  const auto document = std::make_shared<const json::Document>(std::move(text));
  return is_processed(document->root()) ? std::optional(read_json(document, context))
                                        : std::nullopt;
}

}  // namespace symbolicate::processed
