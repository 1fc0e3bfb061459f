#include "base/bytes/sink.h"

#include "base/bytes/file.h"

namespace symbolicate {

void Sink::pass_chunk() {
  chunk_.resize(static_cast<std::size_t>(next_ - chunk_.data()));
  next_ = end_ = nullptr;
  if (chunk_.size() > 0) {
    consume(chunk_);
  }
  chunk_.resize(0);
}

void Sink::next_chunk() {
  pass_chunk();
  next_ = chunk_.room(chunk_size).data();
  end_ = next_ + chunk_size;
}

void Sink::write_across_chunks(std::string_view bytes) {
  while (!bytes.empty()) {
    char* const start = reserve(1);
    const std::size_t count = bytes.copy(start, static_cast<std::size_t>(end_ - start));
    commit(start + count);
    bytes.remove_prefix(count);
  }
}

void Sink::finish() {
  pass_chunk();
  chunk_ = {};
  close();
}

void FileSink::consume(Buffer& chunk) { file_.write(chunk.view()); }

}  // namespace symbolicate
