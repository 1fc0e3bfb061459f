#include "base/bytes/deflate.h"

#include <isa-l/igzip_lib.h>

#include "base/bytes/inflate.h"
#include "symbolicate/error.h"

namespace symbolicate {

using namespace std::string_view_literals;

struct DeflateSink::Piece {
  Buffer plain;
  Buffer packed;
  Buffer tables;
  isal_zstream stream;
  std::atomic<bool> is_packed = false;

  /// Takes a chunk, and all the memory that packing it needs, so that `pack` cannot throw.
  void take(Buffer& chunk) {
    std::swap(plain, chunk);
    is_packed = false;
    packed.resize(0);
    const auto out = packed.room(plain.size() + plain.size() / 8 + 1024);
    isal_deflate_init(&stream);
    stream.level = 1;
    stream.level_buf = reinterpret_cast<std::uint8_t*>(tables.room(ISAL_DEF_LVL1_SMALL).data());
    stream.level_buf_size = ISAL_DEF_LVL1_SMALL;
    stream.flush = SYNC_FLUSH;
    stream.next_in = reinterpret_cast<std::uint8_t*>(plain.data());
    stream.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    stream.avail_out = static_cast<std::uint32_t>(out.size());
  }

  /// Makes blocks that end on a byte and refer to nothing before them; none if that fails.
  void pack() {
    // Where ISA-L's main loop begins a stream, it hashes the stream's address as if that were data.
    // A start that is too short for that loop keeps the bytes the same from run to run.
    const std::size_t start = std::min<std::size_t>(plain.size(), 16);
    packed.resize(feed(start) && feed(plain.size() - start) ? stream.total_out : 0);
  }

  bool feed(std::size_t count) {
    stream.avail_in = static_cast<std::uint32_t>(count);
    return isal_deflate(&stream) == COMP_OK && stream.avail_in == 0 && stream.avail_out > 0;
  }
};

DeflateSink::DeflateSink(Sink& out, Framing framing, ThreadBudget& budget)
    : out_(out), framing_(framing), budget_(budget) {
  if (framing_ == Framing::gzip) {
    out_.write("\x1f\x8b\x08\0\0\0\0\0\0\xff"sv);  // No name, time or system.
  }
}

DeflateSink::~DeflateSink() = default;

bool DeflateSink::pack_next() {
  std::unique_lock lock(mutex_);
  if (waiting_.empty()) {
    return false;
  }
  Piece& piece = *waiting_.front();
  waiting_.pop_front();
  lock.unlock();
  piece.pack();
  lock.lock();
  piece.is_packed = true;
  progress_.notify_one();
  return true;
}

void DeflateSink::write_oldest() {
  Piece& oldest = *pieces_.front();
  while (!oldest.is_packed && pack_next()) {
  }
  std::unique_lock lock(mutex_);
  progress_.wait(lock, [&] { return oldest.is_packed.load(); });
  lock.unlock();
  if (oldest.packed.size() == 0) {
    throw Error("cannot compress");
  }
  out_.write(oldest.packed.view());
  unused_ = std::move(pieces_.front());
  pieces_.pop_front();
}

void DeflateSink::consume(Buffer& chunk) {
  crc_ = update_crc32(crc_, chunk.view());
  size_ += chunk.size();
  Piece& piece = *pieces_.emplace_back(unused_ ? std::move(unused_) : std::make_unique<Piece>());
  piece.take(chunk);
  {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(&piece);
  }
  const auto help = [this] {
    while (pack_next()) {
    }
  };
  if (ThreadBudget::Task task; budget_.try_start(task, help)) {
    helpers_.push_back(std::move(task));
  }
  if (helpers_.size() > budget_.count()) {
    helpers_.pop_front();
  }
  // Without help, a queue would only push the chunks out of the processor's cache.
  while (pieces_.size() > (helpers_.empty() ? 0 : std::size_t{2} * budget_.count())) {
    write_oldest();
  }
}

void DeflateSink::close() {
  while (!pieces_.empty()) {
    write_oldest();
  }
  out_.write("\x03\0"sv);  // An empty last block.
  if (framing_ == Framing::gzip) {
    for (const std::uint64_t field : {std::uint64_t{crc_}, size_}) {
      for (const int shift : {0, 8, 16, 24}) {
        out_.put(static_cast<char>(field >> shift));
      }
    }
  }
}

}  // namespace symbolicate
