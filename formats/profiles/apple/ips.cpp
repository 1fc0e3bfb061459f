#include "base/json/document.h"
#include "formats/profiles/apple/crash_json.h"
#include "formats/profiles/apple/lines.h"
#include "formats/profiles/apple/reader.h"
#include "symbolicate/error.h"

namespace symbolicate {

bool is_ips(std::string_view head) {
  head = trim(head);
  const auto header = trim(take_until(head, '\n'));
  // A line with nothing after it is no header, but a whole document, which may hold any word.
  return !head.empty() && header.starts_with('{') && header.ends_with('}') &&
         contains(header, "\"bug_type\"");
}

std::optional<Profile> read_ips(PeekStream& stream, const ReadContext& context) {
  std::string_view body = trim(stream.head());
  const auto header = trim(take_until(body, '\n'));
  body = trim(body);
  if (!body.starts_with('{')) {
    return read_apple_report(stream, context);
  }
  const json::Document summary{Buffer(header)};
  stream.skip(static_cast<std::size_t>(body.data() - stream.head().data()));
  const json::Document crash(read_all(stream));
  std::optional<Profile> profile = apple::read_crash_json(crash.root());
  if (!profile) {
    if (crash.cut_at()) {
      throw Error("the report ends before its first thread");
    }
    return std::nullopt;
  }
  if (profile->meta.start_time == 0) {
    profile->meta.start_time = apple::parse_date(summary.root()["timestamp"].text());
  }
  if (crash.cut_at()) {
    profile->warnings.push_back(
        {truncated_code, "it is cut short; threads or images may be missing"});
  }
  return profile;
}

}  // namespace symbolicate
