#include "formats/profiles/perf_data/side/perf_map.h"

#include "base/bytes/text_stream.h"
#include "base/scan.h"

namespace symbolicate::perf_data {

PerfMap::PerfMap(Stream& text) {
  for (LineReader lines(text); auto line = lines.next();) {
    const bool is_empty = trim(*line).empty();
    const auto start = parse_hex(take_word(*line));
    const auto size = parse_hex(take_word(*line));
    const std::string_view name = trim(*line);
    if (!start || !size || name.empty()) {
      damaged_lines_ += is_empty ? 0 : 1;
      continue;
    }
    const auto is_other = [&](Entry old) {
      return old.replaces_another || (!old.name.empty() && old.name != name);
    };
    entries_.push_back(
        {names_.keep(name), is_other(at(*start)) || is_other(at(*start + *size - 1))});
    by_address_.assign(*start, *start + *size, static_cast<Index>(entries_.size() - 1));
  }
}

}  // namespace symbolicate::perf_data
