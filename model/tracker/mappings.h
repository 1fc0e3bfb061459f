#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "model/address_map.h"
#include "model/tracker/events.h"

namespace symbolicate {

using MappingIndex = TypedIndex<struct MappingTag>;

/// Says which mapping lies at each address of each process now. A process of none is the kernel.
class Mappings {
 public:
  /// What lies in a higher layer hides what lies in a lower.
  enum class Layer : std::uint8_t {
    since_start,  ///< Only for `find_since_start`.
    mapped,
    compiled,
  };

  /// A `mapping` of none clears the range.
  void assign(ProcessIndex process, Layer layer, std::uint64_t start, std::uint64_t size,
              MappingIndex mapping);
  void fork(ProcessIndex parent, ProcessIndex child);

  [[nodiscard]] MappingIndex find(ProcessIndex process, std::uint64_t address,
                                  event::Mode mode) const;
  [[nodiscard]] MappingIndex find_since_start(ProcessIndex process, std::uint64_t address,
                                              event::Mode mode) const;
  /// A number that changes whenever `find` may, for this process.
  [[nodiscard]] std::uint64_t version(ProcessIndex process) const {
    return std::max(space_of(process).version, kernel_.version);
  }

 private:
  struct Space {
    std::array<AddressMap, 3> layers{};
    std::uint64_t version = 0;
  };

  [[nodiscard]] const Space& space_of(ProcessIndex process) const {
    return !process ? kernel_ : spaces_.has(process) ? spaces_[process] : empty_;
  }
  Space& changeable(ProcessIndex process);
  [[nodiscard]] MappingIndex find_in(std::initializer_list<Layer> layers, ProcessIndex process,
                                     std::uint64_t address, event::Mode mode) const;

  Space empty_;
  Space kernel_;
  IndexedVector<ProcessIndex, Space> spaces_;
  std::uint64_t last_version_ = 0;
};

}  // namespace symbolicate
