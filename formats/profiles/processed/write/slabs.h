#pragma once

#include <bit>
#include <cstdint>
#include <deque>
#include <string>
#include <type_traits>
#include <vector>

#include "base/bytes/buffer.h"
#include "base/bytes/sink.h"

namespace symbolicate::processed {

/// The parts of a JSLB file. Its header gives their sizes, so all are held until it is written.
class Slabs {
 public:
  /// Stores `cell(row)` for each row, as a `Number`, and returns the JSON that refers to them.
  template <typename Number, typename Rows, typename Cell>
  std::string add_numbers(const Rows& rows, Cell cell) {
    static_assert(std::is_integral_v<Number> || std::is_same_v<Number, double>);
    Slab& slab = slabs_.emplace_back();
    slab.type = std::is_same_v<Number, double>
                    ? 7
                    : 2 * std::countr_zero(sizeof(Number)) + (std::is_unsigned_v<Number> ? 1 : 0);
    const std::size_t size = rows.size() * sizeof(Number);
    Buffer& bytes = slab.pieces.emplace_back();
    auto* next = reinterpret_cast<Number*>(bytes.room(size + 1).data());
    for (const auto& row : rows) {
      *next++ = static_cast<Number>(cell(row));
    }
    bytes.resize(size);
    return reference(slabs_.size() - 1);
  }

  /// Stores the JSON that `write(sink)` writes, and returns the JSON that refers to it.
  template <typename Write>
  std::string add_json(Write write) {
    PieceSink sink;
    write(sink);
    sink.finish();
    slabs_.push_back({json_type, std::move(sink.pieces)});
    return reference(slabs_.size() - 1);
  }

  /// The slab that was added last is the root. Throws Error past the format's limit of 4 GiB.
  void write(Sink& out) const;

 private:
  static constexpr std::uint32_t json_type = 10;

  struct Slab {
    std::uint32_t type = json_type;
    std::vector<Buffer> pieces{};
  };
  struct PieceSink final : Sink {
    std::vector<Buffer> pieces;
    void consume(Buffer& chunk) override { pieces.push_back(std::move(chunk)); }
  };

  static std::string reference(std::size_t slab) {
    return R"({"$s":)" + std::to_string(slab) + "}";
  }

  std::deque<Slab> slabs_;
};

}  // namespace symbolicate::processed
