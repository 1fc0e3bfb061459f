#pragma once

#include <string>
#include <string_view>

#include "formats/profiles/writer.h"
#include "model/call_tree.h"

namespace symbolicate {

enum class FlameColors {
  by_kind,
  by_change,  ///< Of each node from its `baseline`.
};

/// Turns call trees into the data that `flame_graph.js` draws. One document's graphs share names.
class FlameData {
 public:
  /// A `script` element with the `most_frames` widest frames of `tree`.
  [[nodiscard]] std::string graph(const CallTree& tree, FlameColors colors,
                                  std::size_t most_frames);
  /// A `script` element with the names that the graphs use.
  [[nodiscard]] std::string names() const;

 private:
  NameTable names_;
};

/// An SVG file that is a picture as it is, and interactive where its script may run.
[[nodiscard]] std::string flame_graph_svg(const CallTree& tree, FlameColors colors,
                                          std::string_view title, std::string_view subtitle);

void write_flame_graph(const Profile& profile, const WriteContext& context, Sink& out);

}  // namespace symbolicate
