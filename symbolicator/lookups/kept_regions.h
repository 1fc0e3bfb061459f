#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/symbol_table.h"

namespace symbolicate {

/// The regions of one module's code that have been asked about, so that the next lookup in them
/// needs neither a parse nor the worker. For one thread at a time.
class KeptRegions {
 public:
  /// Fills the start of `frames`, innermost first, and returns how many there are. Returns nothing
  /// if the table has no regions.
  std::optional<std::size_t> lookup(const SymbolTable& table, std::uint64_t address,
                                    std::vector<DetailedFrame>& frames);

 private:
  struct Kept {
    CodeRegion region;
    std::unordered_map<Index, std::string> demangled{};
  };
  struct Owner {
    std::uint64_t begin;
    std::list<Kept>::iterator kept;
  };

  Kept* find(std::uint64_t address);
  void add(CodeRegion region);
  static std::size_t read_frames(Kept& kept, std::uint64_t address,
                                 std::vector<DetailedFrame>& frames);

  std::list<Kept> regions_;                ///< The last used comes last.
  std::map<std::uint64_t, Owner> owners_;  ///< By the end of each extent.
  std::size_t bytes_ = 0;
};

}  // namespace symbolicate
