#include "base/bytes/arriving_lines.h"

#include <chrono>

#include "base/bytes/inflate.h"
#include "base/bytes/text_stream.h"
#include "base/errors.h"
#include "base/os/file.h"

namespace symbolicate {
namespace {

constexpr std::size_t most_at_once = std::size_t{4} << 20;

/// Each read waits for some bytes, and takes all that come at once.
class ArrivingStream final : public Stream {
 public:
  ArrivingStream(const File& file, std::string read_before)
      : file_(file), read_before_(std::move(read_before)) {}

  std::size_t read(std::span<char> into) override {
    if (!read_before_.empty()) {
      const std::size_t count = read_before_.copy(into.data(), into.size());
      read_before_.erase(0, count);
      return count;
    }
    // A pipe holds little. Its writer, if it has filled a block, is likely to have more.
    constexpr std::size_t block_size = 4096;
    constexpr std::chrono::milliseconds patience(5);
    std::size_t total = 0;
    std::size_t count = 0;
    do {
      total += count = file_.read(into.subspan(total));
    } while (count >= block_size && total < into.size() && file_.becomes_readable(patience));
    return total;
  }

 private:
  const File& file_;
  std::string read_before_;
};

}  // namespace

void for_arriving_lines(const std::string& path,
                        const std::function<void(std::string_view)>& take) {
  if (path != "-" && !path_exists(path)) {
    throw UsageError(path + ": no such file or directory");
  }
  const std::string name = path == "-" ? "standard input" : path;
  const File file =
      with_context(name, [&] { return path == "-" ? File::standard_input() : File::open(path); });
  std::unique_ptr<Stream> stream = std::make_unique<ArrivingStream>(file, "");
  Buffer text;
  const auto read_on = [&] {
    const std::size_t count = with_context(
        name, [&] { return stream->read(text.room(most_at_once).first(most_at_once)); });
    text.resize(text.size() + count);
    return count;
  };
  std::size_t fresh = read_on();
  if (const std::string_view start = text.view();
      is_gzip(start) || start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    constexpr std::uint64_t unlimited = ~std::uint64_t{0};
    auto whole = std::make_unique<ArrivingStream>(file, std::string(start));
    stream = remove_byte_order_mark(unpack(std::move(whole), unlimited), unlimited).stream;
    text.resize(0);
    fresh = read_on();
  }
  for (; fresh > 0; fresh = read_on()) {
    const std::size_t newline = text.view().substr(text.size() - fresh).rfind('\n');
    if (newline != std::string_view::npos || text.size() >= most_at_once) {
      const std::size_t rest = newline == std::string_view::npos ? 0 : fresh - newline - 1;
      take(text.view().substr(0, text.size() - rest));
      std::ranges::copy(text.view().substr(text.size() - rest), text.data());
      text.resize(rest);
    }
  }
  if (text.size() > 0) {
    take(text.view());
  }
  if (stream->was_cut()) {
    throw Error(name + ": its compressed stream is cut short");
  }
}

}  // namespace symbolicate
