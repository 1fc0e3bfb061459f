#include "symbolicator/views/flame_graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/json/writer.h"
#include "base/text.h"
#include "symbolicator/views/assets.h"
#include "symbolicator/views/markup.h"

namespace symbolicate {
namespace {

// The first view, in pixels. flame_graph.js lays out the later ones to the same measures.
constexpr double picture_width = 1200;
constexpr double margin = 16;
constexpr double frames_top = 100;
constexpr double row_height = 18;
constexpr double character_width = 6.7;
constexpr double narrowest_frame = 0.5;
constexpr Index most_rows = 600;

struct Box {
  Index node;
  Index depth;
  double total;
  double baseline;
  std::string_view style;  ///< Its CSS class.
};

std::string_view style_of_name(const NameTable& names, Index name, Index depth) {
  static constexpr std::string_view shades[][4] = {{"group", "group", "group", "group"},
                                                   {"label0", "label1", "label2", "label3"},
                                                   {"native0", "native1", "native2", "native3"},
                                                   {"script0", "script1", "script2", "script3"},
                                                   {"address", "address", "address", "address"}};
  std::uint64_t hash = 0;
  for (const char byte : names[name].substr(0, 64)) {
    hash = hash_of(hash, static_cast<unsigned char>(byte));
  }
  const auto kind = depth < CallTree::first_frame_depth ? NameKind::group : names.kind(name);
  return shades[static_cast<std::size_t>(kind)][hash >> 62];
}

/// `change` is relative to one that deserves the strongest colour.
std::string_view style_of_change(double change) {
  static constexpr std::string_view shades[][4] = {{"faster0", "faster1", "faster2", "faster3"},
                                                   {"slower0", "slower1", "slower2", "slower3"}};
  static constexpr double steps[] = {0.03, 0.12, 0.3, 0.6};
  const auto step = std::ranges::count_if(steps, [&](double it) { return std::abs(change) > it; });
  return step == 0 ? "same" : shades[change > 0 ? 1 : 0][step - 1];
}

/// Keeps the widest boxes. A caller is never narrower than its callee, so they remain a tree.
void keep_widest(std::vector<Box>& boxes, std::size_t most) {
  if (boxes.size() > most) {
    const auto rank = [](const Box& box) {
      return std::tuple(-std::max(box.total, box.baseline), box.depth, box.node);
    };
    std::vector<Box> ranked = boxes;
    const auto first_out = ranked.begin() + static_cast<std::ptrdiff_t>(most);
    std::ranges::nth_element(ranked, first_out, {}, rank);
    std::erase_if(boxes, [&](const Box& box) { return rank(box) >= rank(*first_out); });
  }
}

/// Depth first. Negative weights, which a profile of differences has, cannot be drawn.
std::vector<Box> boxes_of(const CallTree& tree, FlameColors colors, std::size_t most) {
  const auto& nodes = tree.nodes();
  std::vector<double> totals(nodes.size());
  std::vector<double> baselines(nodes.size());
  double largest_change = 0;
  for (std::size_t node = nodes.size(); node-- > 1;) {
    totals[nodes[node].parent] += totals[node] += std::fmax(0, nodes[node].self);
    baselines[nodes[node].parent] += baselines[node] += std::fmax(0, nodes[node].baseline);
    largest_change = std::max(largest_change, std::abs(totals[node] - baselines[node]));
  }
  // Where little changed, noise stays pale.
  const double scale = std::max(largest_change, 0.05 * baselines.front());
  std::vector<Box> boxes;
  for (const auto [node, depth] : tree.depth_first()) {
    boxes.push_back({node, depth, totals[node], baselines[node], {}});
  }
  keep_widest(boxes, most);
  for (Box& box : boxes) {
    box.style = colors == FlameColors::by_kind
                    ? style_of_name(tree.names(), nodes[box.node].name, box.depth)
                    : style_of_change((box.total - box.baseline) / scale);
  }
  return boxes;
}

std::string draw_box(const CallTree& tree, FlameColors colors, const Box& box, double left,
                     double width, double whole) {
  const std::string_view name = tree.names()[tree.nodes()[box.node].name];
  const std::string amount =
      colors == FlameColors::by_kind
          ? fmt::format("{} {}, {}", format_amount(box.total), tree.metric().unit,
                        format_share(box.total, whole))
          : fmt::format("{} to {} ms", format_amount(box.baseline), format_amount(box.total));
  const double top = box.depth * row_height;
  std::string text = fmt::format(R"(<g class="frame {}"><title>{} ({})</title>)"
                                 R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" rx="2"/>)",
                                 box.style, escape_markup(shorten(name, 500)), amount, left, top,
                                 width > 2 ? width - 1 : width, row_height - 1);
  if (const double room = (width - 8) / character_width; room >= 3) {
    const auto most = static_cast<std::size_t>(room);
    const std::string brief = count_characters(name) > most ? brief_name(name) : "";
    text += fmt::format(R"(<text x="{:.1f}" y="{}">{}</text>)", left + 4, top + 12.5,
                        escape_markup(shorten(brief.empty() ? name : brief, most)));
  }
  return text + "</g>\n";
}

}  // namespace

std::string FlameData::graph(const CallTree& tree, FlameColors colors, std::size_t most_frames) {
  const std::vector<Box> boxes = boxes_of(tree, colors, most_frames);
  json::Writer out;
  const auto column = [&](std::string_view key, auto value_of) {
    out.key(key).array(boxes, [&](const Box& box) {
      out.number(std::round(static_cast<double>(value_of(box)) * 1000) / 1000);
    });
  };
  const auto node = [&](const Box& box) { return tree.nodes()[box.node]; };
  StringTable styles;
  out.begin_object().key("unit").string(tree.metric().unit);
  out.key("omitted").integer(tree.nodes().size() - boxes.size());
  column("depth", [](const Box& box) { return box.depth; });
  column("name", [&](const Box& box) { return names_.add(tree.names(), node(box).name); });
  column("style", [&](const Box& box) { return styles.intern(box.style); });
  column("total", [](const Box& box) { return box.total; });
  column("self", [&](const Box& box) { return node(box).self; });
  if (colors == FlameColors::by_change) {
    column("totalBefore", [](const Box& box) { return box.baseline; });
    column("selfBefore", [&](const Box& box) { return node(box).baseline; });
  }
  out.key("styles").array(styles, [&](std::string_view style) { out.string(style); });
  return json_element("flame-data", out.end_object().text());
}

std::string FlameData::names() const {
  json::Writer out;
  StringTable libraries;
  out.begin_object().key("name").begin_array();
  for (Index name = 0; name < names_.size(); ++name) {
    out.string(printable(names_[name]));
  }
  out.end_array().key("brief").begin_array();
  for (Index name = 0; name < names_.size(); ++name) {
    out.string(printable(brief_name(names_[name])));
  }
  out.end_array().key("library").begin_array();
  for (Index name = 0; name < names_.size(); ++name) {
    out.integer(libraries.intern(names_.library(name)));
  }
  out.end_array().key("libraries");
  out.array(libraries, [&](std::string_view library) { out.string(printable(library)); });
  return json_element("flame-names", out.end_object().text());
}

std::string flame_graph_svg(const CallTree& tree, FlameColors colors, std::string_view title,
                            std::string_view subtitle) {
  constexpr std::size_t most_frames = 200'000;
  const std::vector<Box> boxes = boxes_of(tree, colors, most_frames);
  const double whole = boxes.front().total;
  std::string frames;
  std::vector<double> next_left{margin};
  Index rows = 0;
  for (const Box& box : boxes) {
    const double width = whole > 0 ? box.total / whole * (picture_width - 2 * margin) : 0;
    const double left = std::exchange(next_left[box.depth], next_left[box.depth] + width);
    next_left.resize(box.depth + 1);
    next_left.push_back(left);
    if (width >= narrowest_frame && box.depth < most_rows) {
      frames += draw_box(tree, colors, box, left, width, whole);
      rows = std::max(rows, box.depth + 1);
    }
  }
  FlameData data;
  const std::string graph = data.graph(tree, colors, most_frames);
  return fmt::format(
      R"svg(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" class="flame" width="{width}" height="{height}" viewBox="0 0 {width} {height}">
<title>{title}</title>
<style><![CDATA[
{style}]]></style>
<rect class="backdrop" width="100%" height="100%"/>
<text class="heading" x="{margin}" y="30">{title}</text>
<text class="subheading" x="{margin}" y="50">{subtitle}</text>
<g class="frames" transform="translate(0 {top})">
{frames}</g>
{graph}{names}<script><![CDATA[
{script}]]></script>
</svg>
)svg",
      fmt::arg("width", picture_width), fmt::arg("height", frames_top + rows * row_height + margin),
      fmt::arg("title", escape_markup(shorten(title, 110))),
      fmt::arg("subtitle", escape_markup(subtitle)), fmt::arg("margin", margin),
      fmt::arg("top", frames_top), fmt::arg("style", assets::flame_graph_css),
      fmt::arg("frames", frames), fmt::arg("graph", graph), fmt::arg("names", data.names()),
      fmt::arg("script", assets::flame_graph_js));
}

void write_flame_graph(const Profile& profile, const WriteContext& context, Sink& out) {
  const CallTree tree(profile, context.metric);
  const bool by_cpu = tree.metric().name == derived_metric::cpu;
  double total = 0;
  for (const CallTree::Node& node : tree.nodes()) {
    total += node.self;
  }
  out.write(flame_graph_svg(tree, FlameColors::by_kind, context.title,
                            fmt::format("{} {}{}", format_amount(total), tree.metric().unit,
                                        by_cpu ? " of CPU time" : "")));
}

}  // namespace symbolicate
