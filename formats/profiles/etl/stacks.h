#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "formats/profiles/etl/records.h"
#include "formats/profiles/etl/trace.h"
#include "model/tracker/recent_stacks.h"

namespace symbolicate::etl {

/// Gathers the stack events of an .etl file, and joins them to their samples. The kernel logs a
/// stack apart from its event, in a kernel half and a user half, and either may be only a key.
class StackJoiner {
 public:
  explicit StackJoiner(Walks& walks) : walks_(walks) {}

  /// Takes in a kernel record of the group of stacks. False if it is too short.
  bool add(const Record& record);
  /// Gives each sample its whole stack and its process. The trace's events are in time order.
  void join(Trace& trace);

 private:
  /// A walk, a use of a key, or a definition of a key.
  struct Piece {
    enum class Kind : std::uint8_t { walk, use, definition };
    std::uint64_t ticks = 0;
    std::uint64_t event_ticks = 0;
    std::uint64_t key = 0;
    std::uint32_t pid = 0;
    std::uint32_t tid = 0;
    Index walk = no_index;
    std::uint16_t cpu = 0;
    Kind kind = Kind::walk;
    bool ends_in_kernel = false;
  };
  class Pass;

  void read_walk(Payload& payload, Piece& piece);
  /// Returns how many uses have no definition.
  std::uint64_t resolve_keys();

  Walks& walks_;
  std::vector<Piece> pieces_;
  std::array<RecentStacks<Index>, 2> recent_callers_;  ///< Of 32-bit and of 64-bit addresses.
};

}  // namespace symbolicate::etl
