#include "base/bytes/read_ahead.h"

#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>

namespace symbolicate {
namespace {

class ReadAhead final : public Stream {
 public:
  ReadAhead(Stream& source, ThreadBudget& budget)
      : source_(source), budget_(budget), size_hint_(source.size_hint()) {}
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead() override {
    change([this] { is_done_ = true; });
  }

  std::size_t read(std::span<char> into) override {
    // Only a stream that has proved long is worth a thread, and one may come free at any time.
    has_helper_ = has_helper_ || (read_directly_ >= piece_size &&
                                  budget_.try_start(helper_, [this] { fill_pieces(); }));
    if (!has_helper_) {
      const std::size_t count = source_.read(into);
      read_directly_ += count;
      return count;
    }
    if (!await([this] { return used_ < filled_; })) {
      if (failure_) {
        std::rethrow_exception(failure_);
      }
      return 0;
    }
    const std::string_view piece = pieces_[used_ % pieces_.size()].view();
    const std::size_t count = piece.copy(into.data(), into.size(), position_);
    position_ += count;
    if (position_ == piece.size()) {
      position_ = 0;
      change([this] { ++used_; });
    }
    return count;
  }

  [[nodiscard]] bool was_cut() const override { return source_.was_cut(); }
  [[nodiscard]] std::uint64_t size_hint() const override { return size_hint_; }

 private:
  static constexpr std::size_t piece_size = std::size_t{256} << 10;

  void fill_pieces() {
    try {
      while (await([this] { return !is_done_ && filled_ - used_ < pieces_.size(); })) {
        Buffer& piece = pieces_[filled_ % pieces_.size()];
        piece.resize(0);
        piece.resize(read_fully(source_, piece.room(piece_size).first(piece_size)));
        if (piece.size() == 0) {
          break;
        }
        change([this] { ++filled_; });
      }
    } catch (...) {
      failure_ = std::current_exception();
    }
    change([this] { is_done_ = true; });
  }

  /// False if the other side is done, and `holds` still does not.
  template <typename Condition>
  bool await(Condition holds) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return holds() || is_done_; });
    return holds();
  }

  template <typename Step>
  void change(Step step) {
    const std::scoped_lock lock(mutex_);
    step();
    changed_.notify_one();
  }

  Stream& source_;
  ThreadBudget& budget_;
  std::uint64_t size_hint_;
  std::uint64_t read_directly_ = 0;
  bool has_helper_ = false;

  std::array<Buffer, 6> pieces_;  ///< A ring, of which those from `used_` to `filled_` are ready.
  std::size_t position_ = 0;      ///< In the first of those.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t used_ = 0;
  std::size_t filled_ = 0;
  bool is_done_ = false;
  std::exception_ptr failure_;
  ThreadBudget::Task helper_;  ///< Last, so that it ends before the rest goes.
};

}  // namespace

std::unique_ptr<Stream> read_ahead(Stream& source, ThreadBudget& budget) {
  return std::make_unique<ReadAhead>(source, budget);
}

}  // namespace symbolicate
