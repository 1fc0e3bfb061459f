#include "formats/profiles/folded/writer.h"

#include <map>

#include "base/json/emit.h"
#include "base/text.h"
#include "model/weigher.h"

namespace symbolicate {
namespace {

/// The format has no escapes.
std::string field(std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, ';', ':');
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r' || c == '\t'; }, ' ');
  return printable(text);
}

}  // namespace

void write_folded(const Profile& profile, const WriteContext& context, Sink& out) {
  std::map<std::string, double> counts;
  Weigher weigher(profile, context.metric);
  std::vector<FrameIndex> path;
  SparseMap<FrameIndex, std::string> names;
  std::string line;
  for (const Thread& thread : profile.threads) {
    const StackTable& table = profile.stacks_of(thread);
    const std::string root =
        field(process_label(profile.processes[thread.process])) + ";" + field(thread.name);
    names.clear();
    for (const auto& [stack, weight] : weigher.self_weights(thread)) {
      for (StackIndex row = stack; row; row = table.stacks[row].prefix) {
        path.push_back(table.stacks[row].frame);
      }
      for (line = root; !path.empty(); path.pop_back()) {
        std::string& name = names[path.back()];
        if (name.empty()) {
          name = field(frame_label(profile, table.frames[path.back()]));
        }
        line.append(";").append(name);
      }
      counts[line += ' '] += weight;
    }
  }
  for (const auto& [stack, count] : counts) {
    out.write(stack);
    json::emit_number(out, count);
    out.put('\n');
  }
}

}  // namespace symbolicate
