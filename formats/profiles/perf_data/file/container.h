#pragma once

#include <bitset>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "base/thread_budget.h"
#include "formats/profiles/perf_data/file/features.h"

namespace symbolicate::perf_data {

/// The parts of a perf.data file. It is read as a stream, so it may lie in a zip or be gzipped.
class Container {
 public:
  using Open = std::function<std::unique_ptr<Stream>()>;

  /// Reads the header. Throws Error if the file is of no use.
  Container(Open open, std::uint64_t limit);

  [[nodiscard]] bool is_simpleperf() const;
  /// Whether the recorder was killed before it could say where the data ends.
  [[nodiscard]] bool is_unfinished() const { return !is_pipe_ && !data_end_; }
  /// None for a pipe, which has them among its records.
  [[nodiscard]] Attributes read_attributes() const;

  /// One reading of the file, from its first record on.
  class Pass {
   public:
    /// With a `budget`, a spare thread reads ahead.
    explicit Pass(const Container& container, ThreadBudget* budget = nullptr);

    Records& records() { return records_; }
    /// Moves on to the sections after the data. False if some are lost.
    bool read_features(Features& features, Attributes& attributes);

   private:
    const Container& container_;
    std::unique_ptr<Stream> stream_;
    std::unique_ptr<Stream> ahead_;
    Window window_;
    Records records_;
  };

 private:
  struct Section {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  /// As much of it as the file has.
  [[nodiscard]] std::string read(Section section) const;
  [[nodiscard]] bool has(Feature feature) const {
    return features_[static_cast<std::size_t>(feature)];
  }

  Open open_;
  std::uint64_t limit_;
  bool is_pipe_ = false;
  std::uint64_t attribute_size_ = 0;
  Section attributes_;
  std::uint64_t data_start_ = 0;
  std::optional<std::uint64_t> data_end_;
  std::bitset<256> features_;
};

}  // namespace symbolicate::perf_data
