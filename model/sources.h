#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/indices.h"

// What a browser knows of its scripts beyond their URLs. We carry it for the viewer.
namespace symbolicate {

struct ScriptSource {
  std::string id{};  ///< By which the browser gives out its text; may be empty.
  std::string file{};
  std::uint32_t start_line = 1;  ///< Of an inline script, in its document.
  std::uint32_t start_column = 1;
  std::string source_map_url{};
  std::optional<std::string> content{};
};

/// A place in what a script was compiled from, as its source map tells.
struct OriginalLocation {
  SourceIndex source{};
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

struct Extension {
  std::string id{};
  std::string name{};
  std::string base_url{};

  bool operator==(const Extension&) const = default;
};

}  // namespace symbolicate
