#include "model/symbols.h"

namespace symbolicate {

const Symbol* Symbols::find(std::uint64_t address) const {
  const auto symbol = std::ranges::lower_bound(found, address, {}, &Symbol::address);
  return symbol != found.end() && symbol->address == address ? &*symbol : nullptr;
}

void Symbols::add(std::uint64_t address, std::uint64_t function_start, std::uint64_t function_size,
                  std::span<const SymbolFrame> its_frames) {
  found.push_back({address, function_start, function_size, static_cast<Index>(frames.size()),
                   static_cast<Index>(its_frames.size())});
  frames.insert(frames.end(), its_frames.begin(), its_frames.end());
}

void Symbols::add_from(const Symbols& other, const Symbol& symbol, std::uint64_t address) {
  add(address, symbol.function_start, symbol.function_size, other.frames_of(symbol));
  for (SymbolFrame& frame : std::span(frames).last(symbol.frame_count)) {
    frame.function = strings.intern(other.strings[frame.function]);
    frame.file = frame.file == no_index ? no_index : strings.intern(other.strings[frame.file]);
  }
}

}  // namespace symbolicate
