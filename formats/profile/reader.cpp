#include "formats/profile/reader.h"

#include <array>

#include "formats/io/text_stream.h"
#include "formats/profile/gecko/reader.h"
#include "formats/profile/json_profile.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

struct InputFormat {
  bool (*recognises)(std::string_view head);
  std::optional<Profile> (*read)(PeekStream&, const ReadContext&);
};

/// The first that recognises a file reads it.
constexpr std::array input_formats{
    InputFormat{is_json_object, read_json_profile},
    InputFormat{gecko::is_text_format, gecko::read_text},
};

}  // namespace

std::optional<Profile> read_profile(std::unique_ptr<Stream> source, ReadContext context) {
  const std::uint64_t limit = context.options.max_unpacked_bytes;
  const auto [stream, had_mark] = remove_byte_order_mark(unpack(std::move(source), limit), limit);
  context.known_utf8 = had_mark;
  if (stream->head().empty()) {
    throw Error(stream->was_cut() ? "cut short before its first byte" : "the file is empty");
  }
  for (const InputFormat& format : input_formats) {
    if (!format.recognises(stream->head())) {
      continue;
    }
    std::optional<Profile> profile = format.read(*stream, context);
    if (profile && stream->was_cut() &&
        std::ranges::count(profile->warnings, truncated_code, &Warning::code) == 0) {
      profile->warnings.push_back(
          {truncated_code, "the compressed stream is cut short; whatever followed is lost"});
    }
    return profile;
  }
  return std::nullopt;
}

}  // namespace symbolicate
