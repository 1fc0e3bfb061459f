#include "formats/io/deflate.h"

#include <isa-l/igzip_lib.h>

#include "formats/io/inflate.h"
#include "symbolicate/error.h"

namespace symbolicate {

using namespace std::string_view_literals;

struct DeflateSink::Piece {
  Buffer plain;
  Buffer packed;
  Buffer tables;
  isal_zstream stream;
  Workers::Task task;

  /// Packs `plain` into blocks that end on a byte and refer to nothing before them.
  void pack() {
    packed.resize(0);
    const auto out = packed.room(plain.size() + plain.size() / 8 + 1024);
    isal_deflate_stateless_init(&stream);
    stream.level = 1;
    stream.level_buf = reinterpret_cast<std::uint8_t*>(tables.room(ISAL_DEF_LVL1_DEFAULT).data());
    stream.level_buf_size = ISAL_DEF_LVL1_DEFAULT;
    stream.flush = FULL_FLUSH;
    stream.next_in = reinterpret_cast<std::uint8_t*>(plain.data());
    stream.avail_in = static_cast<std::uint32_t>(plain.size());
    stream.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    stream.avail_out = static_cast<std::uint32_t>(out.size());
    if (isal_deflate_stateless(&stream) != COMP_OK) {
      throw Error("cannot compress");
    }
    packed.resize(stream.total_out);
  }
};

DeflateSink::DeflateSink(Sink& out, Framing framing, Workers& workers)
    : out_(out), framing_(framing), workers_(workers) {
  if (framing_ == Framing::gzip) {
    out_.write("\x1f\x8b\x08\0\0\0\0\0\0\xff"sv);  // No name, time or system.
  }
}

DeflateSink::~DeflateSink() = default;

std::unique_ptr<DeflateSink::Piece> DeflateSink::write_oldest() {
  auto piece = std::move(pieces_.front());
  pieces_.pop_front();
  piece->task.wait();
  out_.write(piece->packed.view());
  return piece;
}

void DeflateSink::consume(Buffer& chunk) {
  crc_ = update_crc32(crc_, chunk.view());
  size_ += chunk.size();
  auto piece = pieces_.size() > workers_.count() ? write_oldest() : std::make_unique<Piece>();
  std::swap(piece->plain, chunk);
  piece->task = workers_.start([packer = piece.get()] { packer->pack(); });
  pieces_.push_back(std::move(piece));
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
