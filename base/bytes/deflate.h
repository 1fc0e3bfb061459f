#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>

#include "base/bytes/sink.h"
#include "base/thread_budget.h"

namespace symbolicate {

/// Compresses into another sink, which it does not finish. Each chunk is packed on its own, on a
/// spare thread if there is one, so the bytes do not depend on how many threads there are.
class DeflateSink final : public Sink {
 public:
  enum class Framing { raw, gzip };

  DeflateSink(Sink& out, Framing framing, ThreadBudget& budget);
  ~DeflateSink() override;

  /// Of the unpacked bytes, after `finish`.
  [[nodiscard]] std::uint32_t crc() const { return crc_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }

 private:
  struct Piece;

  void consume(Buffer& chunk) override;
  void close() override;
  /// Packs the piece that has waited longest; false if none waits.
  bool pack_next();
  void write_oldest();

  Sink& out_;
  Framing framing_;
  ThreadBudget& budget_;
  std::uint32_t crc_ = 0;
  std::uint64_t size_ = 0;
  std::deque<std::unique_ptr<Piece>> pieces_;  ///< Not yet written, in order.
  std::unique_ptr<Piece> unused_;
  std::mutex mutex_;
  std::condition_variable progress_;
  std::deque<Piece*> waiting_;              ///< Those that nobody has begun to pack.
  std::deque<ThreadBudget::Task> helpers_;  ///< Last, so that they end before the rest goes.
};

}  // namespace symbolicate
