#include "formats/profiles/reader.h"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/bytes/text_stream.h"
#include "formats/profiles/advice.h"
#include "formats/profiles/apple/reader.h"
#include "formats/profiles/chrome/reader.h"
#include "formats/profiles/etl/reader.h"
#include "formats/profiles/etl/records.h"
#include "formats/profiles/folded/reader.h"
#include "formats/profiles/foreign.h"
#include "formats/profiles/gecko/reader.h"
#include "formats/profiles/gperftools/reader.h"
#include "formats/profiles/json_profile.h"
#include "formats/profiles/perf/reader.h"
#include "formats/profiles/perf_data/reader.h"
#include "formats/profiles/pprof/reader.h"
#include "formats/profiles/processed/reader.h"
#include "formats/profiles/xctrace/reader.h"
#include "formats/profiles/xperf/dump.h"
#include "formats/profiles/xperf/reader.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

struct InputFormat {
  bool (*recognises)(std::string_view head);
  std::optional<Profile> (*read)(PeekStream&, const ReadContext&);
};

bool needs_converting(std::string_view head) { return !advice_for_file(head).empty(); }

/// Among other files, such a recording usually lies beside what it was converted to.
std::optional<Profile> refuse_with_advice(PeekStream& stream, const ReadContext& context) {
  if (context.named_by_user) {
    throw Error(advice_for_file(stream.head()));
  }
  return std::nullopt;
}

/// Far above anything that is measured, and far enough below infinity for sums and squares.
void check_magnitudes(const Profile& profile) {
  const auto check = [](double value, std::string_view what) {
    if (constexpr double largest = 1e30; std::abs(value) > largest) {
      throw Error(fmt::format("{} of {:g} is past the limit of {:g}", what, value, largest));
    }
  };
  check(profile.meta.interval, "a sampling interval");
  for (const Thread& thread : profile.threads) {
    const Samples& samples = thread.samples;
    for (const MetricColumn& column : samples.metrics) {
      check(column.usual, "a weight");
      std::ranges::for_each(column.values, [&](double value) { check(value, "a weight"); });
    }
    std::ranges::for_each(samples.cpu_delta, [&](double value) { check(value, "a CPU time"); });
    if (samples.size() > 0) {
      check(samples.time.front(), "a time");
      check(samples.time.back(), "a time");
    }
    for (const auto* allocations : {&thread.js_allocations, &thread.native_allocations}) {
      std::ranges::for_each(*allocations, [&](const Allocation& it) { check(it.bytes, "a size"); });
    }
  }
}

/// The first that recognises a file reads it.
constexpr std::array input_formats{
    InputFormat{etl::is_etl, read_etl},
    InputFormat{processed::is_jslb, processed::read_jslb},
    InputFormat{is_perf_data, read_perf_data},
    InputFormat{pprof::is_message, pprof::read},
    InputFormat{gperftools::is_cpu_profile, gperftools::read_cpu_profile},
    InputFormat{gperftools::is_heap_profile, gperftools::read_heap_profile},
    InputFormat{is_foreign_profile, refuse_foreign_profile},
    InputFormat{chrome::is_event_array, read_json_profile},
    InputFormat{is_ips, read_ips},
    InputFormat{is_json_object, read_json_profile},
    InputFormat{is_xctrace, read_xctrace},
    InputFormat{needs_converting, refuse_with_advice},
    InputFormat{xperf::is_dump, read_xperf},
    InputFormat{is_apple_report, read_apple_report},
    InputFormat{gecko::is_text_format, gecko::read_text},
    InputFormat{is_perf_script, read_perf_script},
    InputFormat{may_be_folded, read_folded},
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
    if (profile) {
      check_magnitudes(*profile);
    }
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
