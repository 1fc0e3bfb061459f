#include "formats/profiles/etl/modules.h"

#include <set>

namespace symbolicate::etl {
namespace {

event::Id owner_of(const Images::Image& image) {
  return image.is_kernel ? event::every_process : image.place.pid;
}

}  // namespace

Modules::Modules(const Trace& trace, Tracker& tracker) : trace_(trace), tracker_(tracker) {
  find_unannounced();
  map_all(nullptr);
}

/// An image that is listed or unloaded, without having been loaded, was there all along.
void Modules::find_unannounced() {
  struct Program {
    const ProcessSeen* start = nullptr;
    std::set<std::uint64_t> bases{};
  };
  std::unordered_map<event::Id, Program> programs;
  for (const Event& event : trace_.events) {
    if (const auto* const process = std::get_if<ProcessSeen>(&event.what)) {
      if (process->sighting == Sighting::start) {
        programs[process->pid] = {process};
      }
    } else if (const auto* const seen = std::get_if<ImageSeen>(&event.what)) {
      const Images::Image& image = trace_.images[seen->image];
      Program& program = programs[owner_of(image)];
      if (program.bases.insert(image.place.base).second &&
          seen->change != ImageSeen::Change::load) {
        unannounced_[program.start].push_back(seen->image);
      }
    }
  }
}

void Modules::map_unannounced(const ProcessSeen& start) { map_all(&start); }

void Modules::map_all(const ProcessSeen* start) {
  const std::vector<Index> images = std::move(unannounced_[start]);
  // Where two overlap, the one that is listed first was there first.
  for (auto image = images.rbegin(); image != images.rend(); ++image) {
    map(*image);
  }
}

void Modules::map(Index index) {
  const Images::Image& image = trace_.images[index];
  ModuleIndex& module = modules_[{image.path, image.size, image.stamp, image.pdb}];
  if (!module) {
    module =
        tracker_.add_module({.id = trace_.images.module_id(index),
                             .kind = image.is_kernel ? LibraryKind::kernel : LibraryKind::user});
  }
  tracker_.add(event::Map{owner_of(image), image.place.base, image.size, module});
}

void Modules::add(const ImageSeen& seen) {
  const Images::Image& image = trace_.images[seen.image];
  if (seen.change == ImageSeen::Change::unload) {
    return tracker_.add(event::Unmap{owner_of(image), image.place.base, image.size});
  }
  const MappingIndex there =
      tracker_.mapping_at(tracker_.process(image.place.pid), image.place.base);
  if (seen.change == ImageSeen::Change::load || !there ||
      tracker_.mapping(there).start != image.place.base ||
      tracker_.mapping(there).size != image.size) {
    map(seen.image);
  }
}

void Modules::add(const JitMethod& method) {
  if (!jit_module_) {
    jit_module_ = tracker_.add_module({.id = {.name = "JIT"}, .kind = LibraryKind::jit});
  }
  tracker_.add(event::JitCode{method.pid, method.start, method.size, jit_module_,
                              trace_.strings[method.name]});
}

}  // namespace symbolicate::etl
