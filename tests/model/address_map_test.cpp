#include "model/address_map.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <random>
#include <vector>

namespace symbolicate {

TEST_CASE("address maps and their copies agree with a cell for each address") {
  constexpr std::size_t size = 64;
  struct Pair {
    AddressMap map;
    std::array<Index, size> cells;
  };
  std::vector<Pair> pairs(1);
  pairs[0].cells.fill(no_index);
  std::mt19937 chance(1);
  for (Index value = 0; value < 2000; ++value) {
    if (value % 100 == 0) {
      pairs.push_back(pairs[chance() % pairs.size()]);
    }
    auto& [map, cells] = pairs[chance() % pairs.size()];
    const std::size_t start = chance() % size;
    const std::size_t count = std::min<std::size_t>(chance() % 9, size - start);
    map.assign(start, start + count, value);
    std::fill_n(&cells[start], count, value);
  }
  for (const Pair& pair : pairs) {
    for (std::size_t address = 0; address < size; ++address) {
      REQUIRE(pair.map.find(address) == pair.cells[address]);
    }
    CHECK(pair.map.find(size) == no_index);
  }
}

}  // namespace symbolicate
