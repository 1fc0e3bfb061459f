#include "symbolicator/views/flame_graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/json/writer.h"
#include "base/text.h"
#include "symbolicator/views/assets.h"
#include "symbolicator/views/markup.h"
#include "symbolicator/views/view_data.h"

namespace symbolicate {
namespace {

// In pixels.
constexpr double picture_width = 1200;
constexpr double margin = 16;
constexpr double frames_top = 66;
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

std::string_view style_of_name(const NameTable& names, Index name) {
  static constexpr std::string_view shades[][4] = {{"group", "group", "group", "group"},
                                                   {"label0", "label1", "label2", "label3"},
                                                   {"native0", "native1", "native2", "native3"},
                                                   {"script0", "script1", "script2", "script3"},
                                                   {"address", "address", "address", "address"}};
  std::uint64_t hash = 0;
  for (const char byte : names[name].substr(0, 64)) {
    hash = hash_of(hash, static_cast<unsigned char>(byte));
  }
  return shades[static_cast<std::size_t>(names.kind(name))][hash >> 62];
}

/// `change` is relative to one that deserves the strongest colour.
std::string_view style_of_change(double change) {
  static constexpr std::string_view shades[][4] = {{"faster0", "faster1", "faster2", "faster3"},
                                                   {"slower0", "slower1", "slower2", "slower3"}};
  static constexpr double steps[] = {0.12, 0.3, 0.6};
  const auto step = std::ranges::count_if(steps, [&](double it) { return std::abs(change) > it; });
  return shades[change > 0 ? 1 : 0][step];
}

/// Depth first. Negative weights, which a profile of differences has, cannot be drawn.
std::vector<Box> boxes_of(const CallTree& tree, const FlamePicture& picture) {
  const auto& nodes = tree.nodes();
  std::vector<double> totals(nodes.size());
  std::vector<double> baselines(nodes.size());
  double largest_change = 0;
  for (std::size_t node = nodes.size(); node-- > 1;) {
    totals[nodes[node].parent] += totals[node] += std::fmax(0, nodes[node].self);
    baselines[nodes[node].parent] += baselines[node] += std::fmax(0, nodes[node].baseline);
    largest_change = std::max(largest_change, std::abs(totals[node] - baselines[node]));
  }
  std::vector<Box> boxes;
  boxes.reserve(nodes.size());
  for (const auto [node, depth] : tree.depth_first()) {
    const double change = totals[node] - baselines[node];
    std::string_view style = "same";
    if (!picture.is_real) {
      style = style_of_name(tree.names(), nodes[node].name);
    } else if (picture.is_real(tree.names().entry(nodes[node].name), change)) {
      style = style_of_change(change / largest_change);
    }
    boxes.push_back({node, depth, totals[node], baselines[node], style});
  }
  return boxes;
}

std::string draw_box(const CallTree& tree, bool is_comparison, const Box& box, double left,
                     double width, double whole) {
  const std::string_view name = tree.names()[tree.nodes()[box.node].name];
  const std::string amount = is_comparison
                                 ? fmt::format("{} to {} {}", format_amount(box.baseline),
                                               format_amount(box.total), tree.metric().unit)
                                 : fmt::format("{} {}, {}", format_amount(box.total),
                                               tree.metric().unit, format_share(box.total, whole));
  const double top = box.depth * row_height;
  std::string text =
      fmt::format(R"(<g class="frame {}"><title>{} ({})</title>)"
                  R"(<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" rx="2"/>)",
                  box.style, escape_markup(shorten(name, 500)), escape_markup(amount), left, top,
                  width > 2 ? width - 1 : width, row_height - 1);
  if (const double room = (width - 8) / character_width; room >= 3) {
    const auto most = static_cast<std::size_t>(room);
    const std::string brief = count_columns(name) > most ? brief_name(name) : "";
    text += fmt::format(R"(<text x="{:.1f}" y="{}">{}</text>)", left + 4, top + 12.5,
                        escape_markup(fit_columns(brief.empty() ? name : brief, most)));
  }
  return text + "</g>\n";
}

}  // namespace

std::string flame_graph_svg(const CallTree& tree, const FlamePicture& picture) {
  const std::vector<Box> boxes = boxes_of(tree, picture);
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
      frames += draw_box(tree, static_cast<bool>(picture.is_real), box, left, width, whole);
      rows = std::max(rows, box.depth + 1);
    }
  }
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
{data}<script><![CDATA[
{script}]]></script>
</svg>
)svg",
      fmt::arg("width", picture_width), fmt::arg("height", frames_top + rows * row_height + margin),
      fmt::arg("title", escape_markup(fit_columns(picture.title, 110))),
      fmt::arg("subtitle", escape_markup(picture.subtitle)), fmt::arg("margin", margin),
      fmt::arg("top", frames_top), fmt::arg("style", assets::style), fmt::arg("frames", frames),
      fmt::arg("data", json_element("data", picture.data)), fmt::arg("script", assets::script));
}

void write_flame_graph(const Profile& profile, const WriteContext& context, Sink& out) {
  const SampleTree samples(profile, context.metric);
  const CallTree tree = samples.by_function();
  const bool by_cpu = tree.metric().name == derived_metric::cpu;
  double total = 0;
  for (const CallTree::Node& node : tree.nodes()) {
    total += node.self;
  }
  const std::string subtitle = fmt::format("{} {}{}", format_amount(total), tree.metric().unit,
                                           by_cpu ? " of CPU time" : "");
  ViewData data;
  json::Writer json;
  json.begin_object().key("title").string(printable(context.title)).key("pages").begin_array();
  json.begin_object().key("name").string("").key("stacks").raw(data.stacks(samples));
  data.write_tables(json.end_object().end_array());
  out.write(flame_graph_svg(tree, {context.title, subtitle, json.end_object().text()}));
}

}  // namespace symbolicate
