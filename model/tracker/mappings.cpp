#include "model/tracker/mappings.h"

namespace symbolicate {

Mappings::Space& Mappings::changeable(ProcessIndex process) {
  if (process && !spaces_.has(process)) {
    spaces_.resize(std::size_t{process.row()} + 1);
  }
  return process ? spaces_[process] : kernel_;
}

void Mappings::assign(ProcessIndex process, Layer layer, std::uint64_t start, std::uint64_t size,
                      MappingIndex mapping) {
  Space& space = changeable(process);
  // Some recorders give the kernel a size that runs past the last address.
  const std::uint64_t end = start + std::min(size, ~start);
  space.layers[static_cast<std::size_t>(layer)].assign(start, end, mapping.row());
  space.version = ++last_version_;
}

void Mappings::fork(ProcessIndex parent, ProcessIndex child) {
  Space copy = space_of(parent);
  changeable(child) = std::move(copy);
}

MappingIndex Mappings::find(ProcessIndex process, std::uint64_t address, event::Mode mode) const {
  return find_in({Layer::compiled, Layer::mapped}, process, address, mode);
}

MappingIndex Mappings::find_since_start(ProcessIndex process, std::uint64_t address,
                                        event::Mode mode) const {
  return find_in({Layer::since_start}, process, address, mode);
}

MappingIndex Mappings::find_in(std::initializer_list<Layer> layers, ProcessIndex process,
                               std::uint64_t address, event::Mode mode) const {
  const auto find_in_space = [&](const Space& space) {
    for (const Layer layer : layers) {
      if (const MappingIndex found(space.layers[static_cast<std::size_t>(layer)].find(address));
          found) {
        return found;
      }
    }
    return MappingIndex();
  };
  const MappingIndex own =
      mode == event::Mode::kernel ? MappingIndex() : find_in_space(space_of(process));
  return own || mode == event::Mode::user ? own : find_in_space(kernel_);
}

}  // namespace symbolicate
