#pragma once

#include <string>

#include "symbolicate/job.h"
#include "symbolicator/output/formats.h"

namespace symbolicate {

/// What a job's `output`, `format` and `gzip` come to.
struct Target {
  enum class Kind : std::uint8_t { fresh_directory, directory, zip, file, stream, callback };

  Kind kind = Kind::fresh_directory;
  const OutputFormat* format = nullptr;
  bool gzip = false;

  [[nodiscard]] bool takes_one() const { return kind == Kind::file || kind == Kind::stream; }
  /// For an output whose input had the extension `own`.
  [[nodiscard]] std::string extension(const std::string& own) const;
};

/// Throws UsageError for what cannot be meant.
[[nodiscard]] Target choose_target(const Job& job);

}  // namespace symbolicate
