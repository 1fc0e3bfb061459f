#include "formats/profiles/perf_data/file/records.h"

#include <fmt/core.h>
#include <zstd.h>

#include <utility>

#include "base/bytes/fields.h"

namespace symbolicate::perf_data {
namespace {

constexpr std::size_t record_header_size = 8;
constexpr std::uint32_t first_simpleperf_type = 32769;
constexpr std::uint32_t largest_type = 0xffff;

struct RecordHeader {
  std::uint32_t type = 0;
  std::uint16_t misc = 0;
  std::uint32_t size = 0;  ///< With the header.

  explicit RecordHeader(std::string_view bytes) {
    Fields fields(bytes);
    type = fields.u32();
    misc = fields.u16();
    size = fields.u16();
    if (type >= first_simpleperf_type) {
      size |= std::uint32_t{std::exchange(misc, 0)} << 16;
    }
  }
  [[nodiscard]] bool is_sound() const { return type <= largest_type && size >= record_header_size; }
  [[nodiscard]] Record of(std::string_view whole) const {
    return {static_cast<RecordType>(type), misc, whole.substr(record_header_size)};
  }
};

}  // namespace

/// The compressed records are one zstd stream, which never ends, and which may be cut anywhere
/// between two of them. It reads as ended until it is fed the next.
class Records::Inflater final : public Stream {
 public:
  explicit Inflater(std::uint64_t limit) : limit_(limit) {}

  void feed(std::string_view bytes) { input_ = {bytes.data(), bytes.size(), 0}; }

  std::size_t read(std::span<char> into) override {
    ZSTD_outBuffer output{into.data(), into.size(), 0};
    do {
      is_damaged_ |= ZSTD_isError(ZSTD_decompressStream(zstd_.get(), &output, &input_)) != 0;
    } while (!is_damaged_ && output.pos == 0 && input_.pos < input_.size);
    check_unpacked_size(total_ += output.pos, limit_);
    return is_damaged_ ? 0 : output.pos;
  }

  /// Nothing once all that was fed is used up.
  std::optional<Record> next() {
    if (!std::exchange(may_have_more_, false) && input_.pos == input_.size) {
      return std::nullopt;
    }
    if (const auto start = window_.peek(record_header_size); start.size() == record_header_size) {
      const RecordHeader header(start);
      is_damaged_ |= !header.is_sound();
      if (header.is_sound() && window_.peek(header.size).size() == header.size) {
        may_have_more_ = true;
        return header.of(window_.take(header.size));
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_damaged() const { return is_damaged_; }
  [[nodiscard]] bool ends_inside_record() const { return window_.position() < total_; }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  ZSTD_inBuffer input_{};
  Window window_{*this};
  std::uint64_t limit_;
  std::uint64_t total_ = 0;
  bool may_have_more_ = false;
  bool is_damaged_ = false;
};

Records::Records(Window& file, std::optional<std::uint64_t> end, bool is_pipe, std::uint64_t limit)
    : file_(file), end_(end), is_pipe_(is_pipe), limit_(limit) {}

Records::~Records() = default;

[[gnu::flatten]] std::optional<Record> Records::next() {
  // Nearly all are plain samples, which need none of the steps of the others.
  if (const auto start = inflater_ || !problem_.empty() ? "" : file_.peek(record_header_size);
      start.size() == record_header_size) {
    const RecordHeader header(start);
    if (header.type == static_cast<std::uint32_t>(RecordType::sample) && header.is_sound() &&
        file_.position() + header.size <= end_.value_or(UINT64_MAX) &&
        file_.peek(header.size).size() == header.size) {
      return header.of(file_.take(header.size));
    }
  }
  return next_of_any_kind();
}

[[gnu::noinline]] std::optional<Record> Records::next_of_any_kind() {
  while (const auto record = next_whole_or_part()) {
    if (record->type == RecordType::split) {
      parts_ += record->body;
    } else if (record->type != RecordType::split_end) {
      return record;
    } else if (joined_ = std::exchange(parts_, {}); joined_.size() >= record_header_size) {
      return RecordHeader(joined_).of(joined_);
    }
  }
  return std::nullopt;
}

std::optional<Record> Records::next_whole_or_part() {
  while (problem_.empty()) {
    if (inflater_) {
      if (const auto record = inflater_->next()) {
        return record;
      }
      if (inflater_->is_damaged()) {
        return stop("its compressed data is damaged");
      }
    }
    const auto record = next_in_file();
    if (!record) {
      const bool is_cut = problem_.empty() && inflater_ && inflater_->ends_inside_record();
      return is_cut ? stop("its compressed data ends inside a record") : std::nullopt;
    }
    if (record->type != RecordType::compressed && record->type != RecordType::compressed2) {
      return record;
    }
    if (!inflater_) {
      inflater_ = std::make_unique<Inflater>(limit_);
    }
    Fields body(record->body);
    inflater_->feed(record->type == RecordType::compressed ? body.rest() : body.bytes(body.u64()));
    if (body.is_short()) {
      return stop("its compressed data is damaged");
    }
  }
  return std::nullopt;
}

std::optional<Record> Records::next_in_file() {
  while (!end_ || file_.position() < *end_) {
    const std::string_view start = file_.peek(record_header_size);
    // Sent to the same place as the pipe, perf's closing words follow its last record.
    if (!end_ && (start.empty() || start == "[ perf r")) {
      break;
    }
    if (start.size() < record_header_size) {
      return stop("it is cut short");
    }
    const RecordHeader header(start);
    if (!header.is_sound() || (end_ && header.size > *end_ - file_.position())) {
      return stop("it is damaged");
    }
    if (file_.peek(header.size).size() < header.size) {
      return stop("it is cut short");
    }
    const Record record = header.of(file_.take(header.size));
    // Two types have a payload that their size does not count.
    const bool is_tracing_data = is_pipe_ && record.type == RecordType::tracing_data;
    if (!is_tracing_data && record.type != RecordType::aux_trace) {
      return record;
    }
    Fields body(record.body);
    if (!file_.skip(is_tracing_data ? body.u32() : body.u64())) {
      return stop("it is cut short");
    }
  }
  return std::nullopt;
}

std::nullopt_t Records::stop(std::string_view why) {
  problem_ = fmt::format("{} at byte {}", why, file_.position());
  return std::nullopt;
}

}  // namespace symbolicate::perf_data
