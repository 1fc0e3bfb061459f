#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/interner.h"
#include "formats/profiles/pprof/message.h"

namespace symbolicate::gperftools {

/// Builds a pprof message from stacks of bare addresses, and the memory map that follows them.
class Stacks {
 public:
  pprof::Message message;

  /// Adds to the stack of the sample at hand, leaf first. `address` is ready to look up.
  void add_frame(std::uint64_t address);
  /// Takes a line of /proc/PID/maps, a line "START-END: PATH (@OFFSET) BUILD_ID", or a line
  /// "name=value" that defines "$name" in later paths. Returns false for any other line.
  bool add_map_line(std::string_view line);
  /// Gives each address its mapping.
  void place_addresses();

 private:
  RowFinder finder_;
  std::vector<std::pair<std::string, std::string>> variables_;
};

}  // namespace symbolicate::gperftools
