#pragma once

#include <string_view>

#include "base/json/document.h"
#include "base/json/writer.h"
#include "formats/profiles/processed/column_reader.h"
#include "formats/profiles/processed/write/column_writer.h"
#include "model/profile.h"

// The format has one weight for each sample, of three kinds. Other metrics, and labels, travel in
// members of our own, which the viewer passes over.
namespace symbolicate::processed {

/// Gives `samples` its metrics, without values, and adds those to the profile.
void declare_metrics(json::Value thread, Samples& samples, Profile& profile);
/// Call it once all threads have declared theirs.
void read_metric_meta(json::Value meta, Profile& profile);
/// Reads the values of the metrics that were declared, and the labels.
void read_metric_columns(const TableReader& table, std::size_t label_sets, Samples& samples);

void write_metric_meta(const Profile& profile, json::Writer& meta);

/// Writes the metrics of one thread's samples. The viewer's weight is the metric `shown`, if the
/// thread stores that, else the default one, else its first.
class MetricWriter {
 public:
  MetricWriter(const Profile& profile, const Samples& samples, std::string_view shown);

  /// JSON text.
  [[nodiscard]] std::string_view weight_type() const;
  void write_columns(TableWriter& table, Sink& out) const;

 private:
  const Profile& profile_;
  const Samples& samples_;
  const MetricColumn* weight_;
};

}  // namespace symbolicate::processed
