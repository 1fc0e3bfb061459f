#include "symbolicator/output/formats.h"

#include <array>

#include "formats/profiles/folded/writer.h"
#include "formats/profiles/pprof/writer.h"
#include "formats/profiles/processed/write/writer.h"
#include "symbolicator/views/flame_graph.h"

namespace symbolicate {
namespace {

void write_original(const Profile& profile, const WriteContext& context, Sink& out) {
  profile.rewriter->write(context.symbols, out);
}

constexpr std::array formats{
    OutputFormat{Format::processed, "processed", ".json", write_processed, left_out_of_processed},
    OutputFormat{Format::jslb, "jslb", ".jslb", write_jslb, left_out_of_jslb},
    OutputFormat{Format::original, "original", "", write_original},
    OutputFormat{Format::folded, "folded", ".folded", write_folded},
    OutputFormat{Format::pprof, "pprof", ".pb.gz", write_pprof},
    OutputFormat{Format::flamegraph, "flamegraph", ".svg", write_flame_graph},
    OutputFormat{Format::html, "html", ".html", nullptr},
};

}  // namespace

std::span<const OutputFormat> output_formats() { return formats; }

std::vector<std::pair<std::string_view, Format>> named_formats() {
  std::vector<std::pair<std::string_view, Format>> named;
  named.reserve(formats.size());
  for (const OutputFormat& format : formats) {
    named.emplace_back(format.name, format.format);
  }
  return named;
}

}  // namespace symbolicate
