#include "symbolicator/views/view_data.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/text.h"
#include "symbolicator/views/markup.h"

namespace symbolicate {
namespace {

/// For each node, its largest share of any column, with its callees.
std::vector<double> widths_of(const SampleTree& tree) {
  const auto& nodes = tree.nodes();
  std::vector<double> widths(nodes.size());
  for (const SampleTree::Column& column : tree.columns()) {
    std::vector<double> totals(nodes.size());
    std::ranges::transform(column.self, totals.begin(), [](double it) { return std::abs(it); });
    for (std::size_t node = nodes.size(); node-- > 1;) {
      totals[nodes[node].parent] += totals[node];
    }
    for (std::size_t node = 0; totals.front() > 0 && node < nodes.size(); ++node) {
      widths[node] = std::max(widths[node], totals[node] / totals.front());
    }
  }
  return widths;
}

/// Takes the width from all but the widest. No caller is narrower than its callee, or comes after
/// it, so they remain a tree. Returns how many lost theirs.
std::size_t keep_widest(std::vector<double>& widths, std::size_t most) {
  std::vector<std::pair<double, std::size_t>> ranked;
  for (std::size_t node = 0; node < widths.size(); ++node) {
    if (widths[node] > 0) {
      ranked.emplace_back(-widths[node], node);
    }
  }
  if (ranked.size() <= most) {
    return 0;
  }
  std::ranges::nth_element(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(most));
  for (std::size_t rank = most; rank < ranked.size(); ++rank) {
    widths[ranked[rank].second] = 0;
  }
  return ranked.size() - most;
}

/// Short, yet exact enough for a sum over many nodes.
double rounded(double weight) {
  const double scale = std::abs(weight) < 1 ? 1e6 : 1e4;
  return std::round(weight * scale) / scale;
}

}  // namespace

std::string ViewData::stacks(const SampleTree& tree) {
  constexpr std::size_t most_nodes = 200'000;
  const auto& nodes = tree.nodes();
  std::vector<double> widths = widths_of(tree);
  const std::size_t omitted = keep_widest(widths, most_nodes);

  std::vector<SampleTree::Node> kept{{0, frames_.add(tree.frames(), nodes.front().frame)}};
  std::vector<Index> frames(tree.frames().rows().size(), no_index);
  std::vector<Index> places(nodes.size());  // Of the node, or else of its nearest kept caller.
  for (std::size_t node = 1; node < nodes.size(); ++node) {
    const auto [parent, frame] = nodes[node];
    places[node] = places[parent];
    if (widths[node] > 0) {
      frames[frame] = frames[frame] == no_index ? frames_.add(tree.frames(), frame) : frames[frame];
      places[node] = static_cast<Index>(kept.size());
      kept.push_back({places[parent], frames[frame]});
    }
  }
  // What is left out still counts, and not as its caller's own time.
  std::map<std::pair<Index, bool>, Index> rests;
  for (std::size_t node = 1; omitted > 0 && node < nodes.size(); ++node) {
    if (widths[node] == 0) {
      const bool is_idle = tree.frames()[nodes[node].frame].is_idle;
      const auto [rest, is_new] =
          rests.try_emplace({places[node], is_idle}, static_cast<Index>(kept.size()));
      if (is_new) {
        kept.push_back({places[node], frames_.add({.function = function({"(narrow frames)"}),
                                                   .is_idle = is_idle})});
      }
      places[node] = rest->second;
    }
  }

  json::Writer out;
  out.begin_object().key("omitted").integer(omitted).key("toParent").begin_array();
  for (std::size_t node = 0; node < kept.size(); ++node) {
    out.integer(node - kept[node].parent);
  }
  out.end_array().key("frame").array(kept, [&](const auto& node) { out.integer(node.frame); });
  out.key("self").begin_object();
  for (const SampleTree::Column& column : tree.columns()) {
    std::vector<double> self(kept.size());
    for (Index node = 0; node < column.self.size(); ++node) {
      self[places[node]] += column.mean(node);
    }
    out.key(std::to_string(metric(column.metric)));
    out.array(self, [&](double weight) { out.number(rounded(weight)); });
  }
  return std::string(out.end_object().end_object().text());
}

void ViewData::write_lines(json::Writer& out, const SampleTree& tree) {
  // In a call tree whose names are the numbers of our frames, `Costs` counts recursion once.
  CallTree by_line;
  NameTable functions = frames_.functions;
  std::vector<Index> names;
  names.reserve(tree.frames().rows().size());
  for (const ViewFrame& frame : tree.frames().rows()) {
    NameTable::Entry entry = tree.frames().functions.entry(frame.function);
    entry.line = 0;
    const Index function = functions.add(entry);
    std::string name;
    if (function < frames_.functions.size() && frame.file != no_index) {
      name = std::to_string(
          frames_.add({function, frames_.files.intern(tree.frames().files[frame.file]), frame.line,
                       frame.function_line}));
    }
    names.push_back(by_line.add_name({name}));
  }
  std::vector<Index> places(tree.nodes().size());
  for (Index depth = 1; depth < CallTree::first_frame_depth; ++depth) {
    places.front() = by_line.child(places.front(), by_line.add_name({"", NameKind::group}));
  }
  for (Index node = 1; node < places.size(); ++node) {
    const auto [parent, frame] = tree.nodes()[node];
    places[node] = by_line.child(places[parent], names[frame]);
    by_line.node(places[node]).self += tree.columns().front().mean(node);
  }
  const Costs costs(by_line);
  out.begin_array();
  for (Index row = 0; row < costs.rows.size(); ++row) {
    if (const auto frame = parse_decimal(costs.names[row]); frame && costs.rows[row].total > 0) {
      out.begin_array().integer(*frame).number(rounded(costs.rows[row].self));
      out.number(rounded(costs.rows[row].total)).end_array();
    }
  }
  out.end_array();
}

std::size_t ViewData::metric(const Metric& metric) {
  const auto at = static_cast<std::size_t>(std::ranges::find(metrics_, metric) - metrics_.begin());
  if (at == metrics_.size()) {
    metrics_.push_back(metric);
  }
  return at;
}

void ViewData::write_tables(json::Writer& out) const {
  out.key("metrics").array(metrics_, [&](const Metric& it) {
    out.begin_object().key("name").string(it.name).key("unit").string(it.unit).end_object();
  });
  out.key("files").array(frames_.files, [&](std::string_view it) { out.string(printable(it)); });
  write_functions(out);
  write_frames(out);
}

void ViewData::write_functions(json::Writer& out) const {
  const NameTable& functions = frames_.functions;
  StringTable homes;
  out.key("functions").begin_array();
  for (Index row = 0; row < functions.size(); ++row) {
    const auto [name, kind, library, script, line] = functions.entry(row);
    out.begin_array().string(printable(name)).string(printable(brief_name(name)));
    out.integer(static_cast<std::uint64_t>(kind));
    out.integer(homes.intern(script.empty() ? library : script)).integer(line).end_array();
  }
  out.end_array().key("homes");
  out.array(homes, [&](std::string_view home) { out.string(printable(home)); });
}

void ViewData::write_frames(json::Writer& out) const {
  out.key("frames").array(frames_.rows(), [&](const ViewFrame& frame) {
    out.begin_array().integer(frame.function);
    out.integer((frame.is_inlined ? 1U : 0U) | (frame.is_for_scripts ? 2U : 0U) |
                (frame.is_idle ? 4U : 0U));
    if (frame.address != no_address) {
      out.string(fmt::format("{:#x}", frame.address));
    } else if (frame.file != no_index) {
      out.integer(frame.file).integer(frame.line).integer(frame.function_line);
    }
    out.end_array();
  });
}

void ViewData::write_sources(json::Writer& out, const SourceFinder& finder) const {
  constexpr std::size_t context = 2;
  constexpr std::size_t start_of_function = 15;
  constexpr std::size_t longest_line = 300;
  std::map<Index, std::set<std::size_t>> wanted;
  for (const ViewFrame& frame : frames_.rows()) {
    const std::size_t line = frame.line != 0 ? frame.line : frame.function_line;
    if (frame.file != no_index && line != 0 && !finder.has_nowhere_to_look()) {
      const std::size_t last = line + (frame.line != 0 ? context : start_of_function);
      for (std::size_t near = line - std::min(line - 1, context); near <= last; ++near) {
        wanted[frame.file].insert(near);
      }
    }
  }
  out.key("sources").begin_object();
  for (const auto& [file, lines] : wanted) {
    if (const auto source = finder.read(frames_.files[file])) {
      out.key(std::to_string(file)).begin_object();
      for (const std::size_t line : lines) {
        if (line <= source->lines.size()) {
          out.key(std::to_string(line)).string(source->lines[line - 1].substr(0, longest_line));
        }
      }
      out.end_object();
    }
  }
  out.end_object();
}

}  // namespace symbolicate
