#include "formats/profiles/processed/write/counter_display.h"

#include "base/json/document.h"
#include "base/json/writer.h"

namespace symbolicate::processed {
namespace {

struct TooltipRow {
  std::string_view source;
  std::string_view format;  ///< JSON.
  std::string_view label;
  std::string_view label_key{};  ///< Of the viewer's translations.
};

struct Display {
  std::string_view label, graph, unit, color;
  unsigned place;
  std::vector<TooltipRow> rows;
};

Display display_of(const Counter& counter) {
  constexpr std::string_view number = R"({"unit":"number"})";
  constexpr std::string_view bytes = R"({"unit":"bytes"})";
  constexpr std::string_view traffic = R"({"unit":"bytes","co2":"per-byte"})";
  constexpr std::string_view speed = R"({"unit":"bytes-per-second","co2":"per-byte"})";
  constexpr std::string_view power = R"({"unit":"number","co2":"per-watthour","scale":"power"})";
  constexpr std::string_view energy = R"({"unit":"number","co2":"per-watthour","scale":"energy"})";
  if (counter.category == "Bandwidth") {
    return {"Bandwidth",
            "line-rate",
            "bytes",
            "blue",
            10,
            {{"rate", speed, "Speed", "bandwidth-speed"},
             {"sample-number", number, "Reads and writes", "bandwidth-operations"},
             {"accumulated", traffic, "Until now", "bandwidth-cumulative"},
             {"count-range", traffic, "In view", "bandwidth-total-graph"},
             {"selection-total", traffic, "In the selection", "bandwidth-total-selection"}}};
  }
  if (counter.category == "Memory") {
    return {"Memory",
            "line-accumulated",
            "bytes",
            "orange",
            20,
            {{"accumulated", bytes, "Since the start", "memory-relative"},
             {"count-range", bytes, "Range in view", "memory-range"},
             {"sample-number", number, "Allocations and frees", "memory-operations"}}};
  }
  if (counter.category == "power") {
    return {counter.name,
            "line-rate",
            "pWh",
            "grey",
            30,
            {{"count", power, "Power", "power"},
             {"selection-total", energy, "Energy in the selection", "power-energy-preview"},
             {"selection-rate", power, "Mean in the selection", "power-average-preview"},
             {"committed-range-total", energy, "Energy in view", "power-energy-range"}}};
  }
  if (counter.category == "CPU" && counter.name == "processCPU") {
    return {"Process CPU", "line-rate", "percent",
            "grey",        40,          {{"cpu-ratio", R"({"unit":"percent"})", "CPU", "cpu"}}};
  }
  return {counter.name, "line-rate", "", "grey", 50, {{"count", number, counter.name}}};
}

}  // namespace

std::string counter_display(const Counter& counter) {
  if (json::Value(counter.display)["tooltipRows"]) {
    return counter.display;
  }
  const Display display = display_of(counter);
  json::Writer out;
  out.begin_object().key("label").string(display.label).key("graphType").string(display.graph);
  out.key("unit").string(display.unit).key("sortWeight").integer(display.place);
  out.key("color").string(counter.color.empty() ? display.color : counter.color);
  out.key("markerSchemaLocation")
      .string_or_null(counter.category == "Memory" ? "timeline-memory" : "");
  out.key("tooltipRows").array(display.rows, [&](const TooltipRow& row) {
    out.begin_object().key("type").string("value").key("source").string(row.source);
    out.key("format").raw(row.format).key("label").string(row.label);
    if (!row.label_key.empty()) {
      out.key("labelKey").string(row.label_key);
    }
    if (row.source.starts_with("selection-")) {
      out.key("requiresPreviewSelection").boolean(true);
    }
    out.end_object();
  });
  return std::string(out.end_object().text());
}

}  // namespace symbolicate::processed
