#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/profiles/writer.h"
#include "symbolicate/job.h"

namespace symbolicate {

struct OutputFormat {
  Format format;
  std::string_view name;  ///< As `--format` takes it.
  /// Ends its files' names, and implies it at the end of `-o`. Empty: the input's own.
  /// If it ends in ".gz", the sink that `write` gets compresses.
  std::string_view extension;
  /// Null for a format that describes a whole run, and not one profile.
  void (*write)(const Profile&, const WriteContext&, Sink&);
  /// If set, says what a profile has that the format has no place for.
  std::vector<std::string> (*left_out)(const Profile&) = nullptr;
};

[[nodiscard]] std::span<const OutputFormat> output_formats();

}  // namespace symbolicate
