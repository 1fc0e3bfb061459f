#include "formats/profile/writer.h"

#include <array>

#include "formats/profile/folded/writer.h"
#include "formats/profile/processed/writer.h"

namespace symbolicate {
namespace {

void write_original(const Profile& profile, const WriteContext& context, Sink& out) {
  profile.rewriter->write(context.symbols, out);
}

constexpr std::array formats{
    OutputFormat{Format::processed, ".json", write_processed},
    OutputFormat{Format::original, "", write_original},
    OutputFormat{Format::folded, ".folded", write_folded},
};

}  // namespace

std::span<const OutputFormat> output_formats() { return formats; }

}  // namespace symbolicate
