#include "formats/profiles/folded/writer.h"

#include <map>

#include "base/json/emit.h"

namespace symbolicate {
namespace {

/// The format has no escapes.
std::string field(std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, ';', ':');
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return text;
}

}  // namespace

void write_folded(const Profile& profile, const WriteContext& /*context*/, Sink& out) {
  std::map<std::string, double> counts;
  std::vector<Index> path;
  std::string line;
  for (const Thread& thread : profile.threads) {
    std::vector<std::string> names;
    names.reserve(thread.frames.size());
    for (const FrameRow& frame : thread.frames) {
      names.push_back(field(frame_label(profile, thread, frame)));
    }
    const std::string root =
        field(process_label(profile.processes[thread.process])) + ";" + field(thread.name);
    const std::vector<double> weights = self_weights(thread);
    for (Index stack = 0; stack < weights.size(); ++stack) {
      if (weights[stack] == 0) {
        continue;
      }
      for (Index row = stack; row != no_index; row = thread.stacks[row].prefix) {
        path.push_back(thread.stacks[row].frame);
      }
      for (line = root; !path.empty(); path.pop_back()) {
        line.append(";").append(names[path.back()]);
      }
      counts[line += ' '] += weights[stack];
    }
  }
  for (const auto& [stack, count] : counts) {
    out.write(stack);
    json::emit_number(out, count);
    out.put('\n');
  }
}

}  // namespace symbolicate
