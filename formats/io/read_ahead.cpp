#include "formats/io/read_ahead.h"

#include <utility>

namespace symbolicate {
namespace {

class ReadAhead final : public Stream {
 public:
  ReadAhead(Stream& source, Workers& workers)
      : source_(source), workers_(workers), size_hint_(source.size_hint()) {}

  std::size_t read(std::span<char> into) override {
    if (position_ == current_.size()) {
      task_.wait();
      std::swap(current_, next_);
      next_.resize(position_ = 0);
      // Only a stream that has proved long is worth a thread.
      const auto start_next = [&] {
        return read_directly_ >= piece_size && workers_.try_start(task_, [this] { fill_next(); });
      };
      if (current_.size() == 0) {
        const std::size_t count = source_.read(into);
        read_directly_ += count;
        if (count > 0) {
          start_next();
        }
        return count;
      }
      start_next();
    }
    const std::size_t count = current_.view().copy(into.data(), into.size(), position_);
    position_ += count;
    return count;
  }

  [[nodiscard]] bool was_cut() const override { return source_.was_cut(); }
  [[nodiscard]] std::uint64_t size_hint() const override { return size_hint_; }

 private:
  static constexpr std::size_t piece_size = std::size_t{1} << 20;

  void fill_next() { next_.resize(read_fully(source_, next_.room(piece_size).first(piece_size))); }

  Stream& source_;
  Workers& workers_;
  std::uint64_t size_hint_;
  std::uint64_t read_directly_ = 0;
  Buffer current_;
  std::size_t position_ = 0;
  Buffer next_;
  Workers::Task task_;
};

}  // namespace

std::unique_ptr<Stream> read_ahead(Stream& source, Workers& workers) {
  return std::make_unique<ReadAhead>(source, workers);
}

}  // namespace symbolicate
