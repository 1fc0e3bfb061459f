#pragma once

#include <string>
#include <vector>

#include "base/json/writer.h"
#include "symbolicator/analyses/source_finder.h"
#include "symbolicator/views/sample_tree.h"

// The JSON that the script reads. `script/types.d.ts` describes it.
namespace symbolicate {

/// The tables that the stacks of one document share.
class ViewData {
 public:
  /// The tree's mean run as JSON. Of a huge tree, the narrowest frames lose their names.
  [[nodiscard]] std::string stacks(const SampleTree& tree);
  /// The weight of each line in the tree's first column, for the functions that are known by now.
  void write_lines(json::Writer& out, const SampleTree& tree);
  /// The number by which the script knows a function.
  Index function(const NameTable::Entry& entry) { return frames_.functions.add(entry); }

  /// Writes the members "metrics", "functions", "frames" and "files". Call it after the above.
  void write_tables(json::Writer& out) const;
  /// Writes the member "sources": the text around each sampled line, where it may be read.
  void write_sources(json::Writer& out, const SourceFinder& finder) const;

 private:
  std::size_t metric(const Metric& metric);
  void write_functions(json::Writer& out) const;
  void write_frames(json::Writer& out) const;

  FrameTable frames_;
  std::vector<Metric> metrics_;
};

}  // namespace symbolicate
