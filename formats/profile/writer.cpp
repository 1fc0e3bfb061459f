#include "formats/profile/writer.h"

#include <array>

#include "formats/profile/folded/writer.h"
#include "formats/profile/pprof/writer.h"
#include "formats/profile/processed/writer.h"
#include "formats/views/flame_graph.h"

namespace symbolicate {
namespace {

void write_original(const Profile& profile, const WriteContext& context, Sink& out) {
  profile.rewriter->write(context.symbols, out);
}

constexpr std::array formats{
    OutputFormat{Format::processed, ".json", write_processed},
    OutputFormat{Format::original, "", write_original},
    OutputFormat{Format::folded, ".folded", write_folded},
    OutputFormat{Format::pprof, ".pb.gz", write_pprof},
    OutputFormat{Format::flamegraph, ".svg", write_flame_graph},
    OutputFormat{Format::html, ".html", nullptr},
};

}  // namespace

std::span<const OutputFormat> output_formats() { return formats; }

}  // namespace symbolicate
