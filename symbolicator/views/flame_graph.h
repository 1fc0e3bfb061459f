#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "formats/profiles/writer.h"
#include "model/call_tree.h"

namespace symbolicate {

struct FlamePicture {
  std::string_view title;
  std::string_view subtitle;
  std::string_view data;  ///< The JSON for its script.
  /// Only for a comparison: whether a frame's change is more than noise.
  std::function<bool(const NameTable::Entry& function, double change)> is_real{};
};

/// An SVG file that is a picture of `tree` as it is, and interactive where its script may run.
[[nodiscard]] std::string flame_graph_svg(const CallTree& tree, const FlamePicture& picture);

void write_flame_graph(const Profile& profile, const WriteContext& context, Sink& out);

}  // namespace symbolicate
