#include "formats/profiles/processed/metric_columns.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "model/weigher.h"

namespace symbolicate::processed {
namespace {

Metric metric_of_weight_type(std::string_view type) {
  return type == "bytes"        ? Metric{"bytes", "bytes"}
         : type == "tracing-ms" ? Metric{std::string(derived_metric::time), "ms"}
                                : Metric{"samples", "samples"};
}

/// The default of a file that names none. Counts and times together are all times.
std::string implied_default(const Profile& profile) {
  const auto first_metric = [&](const Thread& thread) {
    const auto& columns = thread.samples.metrics;
    return profile.metrics[columns.empty() ? count_metric : columns.front().metric].name;
  };
  const bool has_times = std::ranges::any_of(
      profile.threads, [&](const Thread& it) { return first_metric(it) == derived_metric::time; });
  return has_times                 ? std::string(derived_metric::time)
         : profile.threads.empty() ? profile.metrics[count_metric].name
                                   : first_metric(profile.threads.front());
}

/// None if the viewer has since saved a part of the samples, and left our member as it was.
std::vector<json::Value> own_columns(const TableReader& table) {
  return table["metrics"]["length"].unsigned_integer() == table.size()
             ? table["metrics"]["columns"].elements()
             : std::vector<json::Value>();
}

void check_values(const TableReader& table, const MetricColumn& column) {
  const auto gap = std::ranges::find_if(column.values, [](double it) { return std::isnan(it); });
  if (gap != column.values.end()) {
    table.fail("weight", static_cast<std::size_t>(gap - column.values.begin()), "is missing");
  }
}

SampleLabel read_label(json::Value source) {
  SampleLabel label{source["key"].text(), source["text"].text(), {}, source["unit"].text()};
  const std::string_view digits = source["number"].raw();
  if (std::int64_t number = 0;
      !digits.empty() && std::from_chars(digits.begin(), digits.end(), number).ec == std::errc()) {
    label.number = number;
  }
  return label;
}

void write_label(const SampleLabel& label, json::Writer& out) {
  out.begin_object().key("key").string(label.key);
  if (label.number) {
    out.key("number").raw(std::to_string(*label.number)).key("unit").string(label.unit);
  } else {
    out.key("text").string(label.text);
  }
  out.end_object();
}

}  // namespace

void declare_metrics(json::Value thread, Samples& samples, Profile& profile) {
  const TableReader table(thread, "samples", "stack");
  samples.metrics.clear();
  for (const json::Value column : own_columns(table)) {
    samples.metrics.push_back({add_metric(profile, {column["name"].text(), column["unit"].text()}),
                               column["usual"].number().value_or(0)});
  }
  if (samples.metrics.empty()) {
    samples.metrics = {{add_metric(profile, metric_of_weight_type(table["weightType"].text())), 1}};
  }
}

void read_metric_meta(json::Value meta, Profile& profile) {
  const json::Value named = meta["defaultMetric"];
  profile.default_metric = named ? named.text() : implied_default(profile);
  profile.meta.samples_measure_time = meta["samplesMeasureTime"].raw() != "false";
  for (const json::Value set : meta["sampleLabels"].elements()) {
    LabelSet& labels = profile.label_sets.emplace_back();
    std::ranges::transform(set.elements(), std::back_inserter(labels), read_label);
  }
}

void read_metric_columns(const TableReader& table, std::size_t label_sets, Samples& samples) {
  const std::vector<json::Value> columns = own_columns(table);
  if (columns.empty()) {
    samples.metrics.front().values =
        table.optional_numbers(table.has("duration") ? "duration" : "weight");
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    json::Cursor cursor = columns[i]["values"].cursor();
    cursor.array([&] { samples.metrics[i].values.push_back(cursor.number()); });
    if (samples.metrics[i].values.size() > table.size()) {
      table.fail("metrics", table.size(), "is past the last sample");
    }
  }
  for (const MetricColumn& column : samples.metrics) {
    check_values(table, column);
  }
  if (!columns.empty() && table.has("labels")) {
    samples.labels = table.rows<LabelSetIndex>("labels", label_sets);
  }
}

void write_metric_meta(const Profile& profile, json::Writer& meta) {
  if (profile.default_metric != implied_default(profile)) {
    meta.key("defaultMetric").string(profile.default_metric);
  }
  if (!profile.meta.samples_measure_time) {
    meta.key("samplesMeasureTime").boolean(false);
  }
  if (!profile.label_sets.empty()) {
    meta.key("sampleLabels").array(profile.label_sets, [&](const LabelSet& labels) {
      meta.array(labels, [&](const SampleLabel& label) { write_label(label, meta); });
    });
  }
}

MetricWriter::MetricWriter(const Profile& profile, const Samples& samples, std::string_view shown)
    : profile_(profile), samples_(samples) {
  static const MetricColumn weightless;
  weight_ = samples.metrics.empty() ? &weightless : &samples.metrics.front();
  for (const std::string_view wanted : {std::string_view(profile.default_metric), shown}) {
    for (const MetricColumn& column : samples.metrics) {
      weight_ = profile.metrics[column.metric].name == wanted ? &column : weight_;
    }
  }
}

std::string_view MetricWriter::weight_type() const {
  const std::string& unit = profile_.metrics[weight_->metric].unit;
  return unit == "bytes"          ? R"("bytes")"
         : milliseconds_per(unit) ? R"("tracing-ms")"
                                  : R"("samples")";
}

void MetricWriter::write_columns(TableWriter& table, Sink& out) const {
  const Metric& metric = profile_.metrics[weight_->metric];
  const double factor = milliseconds_per(metric.unit).value_or(1);
  if (weight_->values.empty() && weight_->usual * factor == 1) {
    table.member("weight", "null");
  } else {
    table.column<cell::number>("weight", std::views::iota(std::size_t{0}, samples_.size()),
                               [&](std::size_t row) { return (*weight_)[row] * factor; });
  }
  const bool says_it_all = samples_.metrics.size() <= 1 && samples_.labels.empty() &&
                           metric == metric_of_weight_type(json::Value(weight_type()).text());
  if (says_it_all) {
    return;
  }
  if (!samples_.labels.empty()) {
    table.column<cell::row>("labels", samples_.labels);
  }
  TableWriter(out, "metrics", samples_.size())
      .column("columns", samples_.metrics,
              [&](const MetricColumn& column) {
                const auto& [name, unit] = profile_.metrics[column.metric];
                json::Writer text;
                text.begin_object().key("name").string(name).key("unit").string(unit);
                text.key("usual").number(column.usual);
                text.key("values").array(column.values, [&](double value) { text.number(value); });
                out.write(text.end_object().text());
              })
      .end();
}

}  // namespace symbolicate::processed
