#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "base/bytes/buffer.h"

namespace symbolicate {

class File;

/// Where a writer puts its bytes. They are gathered into chunks, so small writes are cheap.
class Sink {
 public:
  static constexpr std::size_t chunk_size = std::size_t{512} << 10;

  virtual ~Sink() = default;

  void write(std::string_view bytes) {
    if (bytes.size() <= static_cast<std::size_t>(end_ - next_)) {
      next_ = std::copy(bytes.begin(), bytes.end(), next_);
    } else {
      write_across_chunks(bytes);
    }
  }
  void put(char byte) {
    char* const at = reserve(1);
    *at = byte;
    commit(at + 1);
  }

  /// Room for `count` bytes, at most `chunk_size`. Write there, then `commit` where that ended.
  [[nodiscard]] char* reserve(std::size_t count) {
    if (count > static_cast<std::size_t>(end_ - next_)) {
      next_chunk();
    }
    return next_;
  }
  void commit(char* end) { next_ = end; }

  /// Passes on what has been written so far.
  void flush() { next_chunk(); }
  /// Passes on what is left. The sink's owner calls it once; without it the output is incomplete.
  void finish();

 protected:
  /// Takes the next chunk. It may keep the buffer by moving from it or swapping it.
  virtual void consume(Buffer& chunk) = 0;
  virtual void close() {}

 private:
  void write_across_chunks(std::string_view bytes);
  void pass_chunk();
  void next_chunk();

  Buffer chunk_;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

/// Appends to a string.
class StringSink final : public Sink {
 public:
  explicit StringSink(std::string& text) : text_(text) {}

 private:
  void consume(Buffer& chunk) override { text_ += chunk.view(); }
  std::string& text_;
};

class FileSink final : public Sink {
 public:
  explicit FileSink(const File& file) : file_(file) {}

 private:
  void consume(Buffer& chunk) override;
  const File& file_;
};

}  // namespace symbolicate
