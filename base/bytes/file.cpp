#include "base/bytes/file.h"

#include <utility>

namespace symbolicate {
namespace {

class FileStream final : public Stream {
 public:
  explicit FileStream(File file) : file_(std::move(file)), size_(file_.size()) {}
  std::size_t read(std::span<char> into) override { return file_.read(into); }
  [[nodiscard]] std::uint64_t size_hint() const override { return size_; }

 private:
  File file_;
  std::uint64_t size_;
};

}  // namespace

std::unique_ptr<Stream> stream_of(File file) {
  return std::make_unique<FileStream>(std::move(file));
}

void copy_stream(Stream& stream, const File& file) {
  Buffer buffer;
  for (; read_more(stream, buffer); buffer.resize(0)) {
    file.write(buffer.view());
  }
}

}  // namespace symbolicate
