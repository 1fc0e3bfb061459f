#include "model/tracker/tracker.h"

#include <string>

namespace symbolicate {

void Tracker::add(const event::Fork& fork) {
  const ProcessIndex parent = tasks_.process(fork.parent);
  const std::string name = recording_.profile.processes[parent].name;
  const ProcessIndex child = tasks_.start_process(fork.pid, name);
  if (fork.copies_mappings) {
    mappings_.fork(parent, child);
  }
}

void Tracker::add(const event::ProcessName& name) {
  const ProcessIndex process = tasks_.process(name.pid);
  recording_.profile.processes[process].name = name.name;
}

void Tracker::add(const event::Map& map) {
  const ProcessIndex process = owner(map.pid);
  const MappingIndex mapping =
      all_mappings_.add({map.start, map.size, map.module_address, map.module});
  mappings_.assign(process, Mappings::Layer::mapped, map.start, map.size, mapping);
  if (map.since_start) {
    mappings_.assign(process, Mappings::Layer::since_start, map.start, map.size, mapping);
  }
  // A JIT compiler's memory is reported anew whenever its protection changes, with its code intact.
  if (module(map.module).kind != LibraryKind::jit) {
    add(event::JitUnload{map.pid, map.start, map.size});
  }
}

void Tracker::add(const event::Unmap& unmap) {
  mappings_.assign(owner(unmap.pid), Mappings::Layer::mapped, unmap.start, unmap.size, {});
}

void Tracker::add(const event::JitCode& code) {
  const auto keep = [&](std::string_view text) {
    return compiled_text_[compiled_text_.intern(text)];
  };
  compiled_.push_back({keep(code.name), {code.lines.begin(), code.lines.end()}});
  for (event::JitLine& line : compiled_.back().lines) {
    line.file = keep(line.file);
  }
  std::uint64_t& module_size = modules_[code.module].compiled_size;
  const MappingIndex mapping = all_mappings_.add(
      {code.start, code.size, module_size, code.module, static_cast<Index>(compiled_.size() - 1)});
  module_size += code.size;
  mappings_.assign(owner(code.pid), Mappings::Layer::compiled, code.start, code.size, mapping);
}

void Tracker::add(const event::JitUnload& unload) {
  mappings_.assign(owner(unload.pid), Mappings::Layer::compiled, unload.start, unload.size, {});
}

std::size_t Tracker::add(const event::Sample& sample) {
  const std::size_t row = recording_.sample(sample.thread, sample.stack, sample.time, sample.count);
  Samples& samples = recording_.profile.threads[sample.thread].samples;
  if (!recording_.profile.meta.cpu_delta_unit.empty()) {
    samples.cpu_delta.resize(row);
    samples.cpu_delta.push_back(sample.cpu);
  }
  if (sample.metric) {
    MetricColumn& own = samples.column(sample.metric);
    own.usual = row == 0 ? sample.value : own.usual;  // A fixed period then takes no memory.
  }
  for (MetricColumn& column : samples.metrics) {
    if (column.metric != count_metric) {
      column.set(row, column.metric == sample.metric ? sample.value : 0);
    }
  }
  return row;
}

void Tracker::add(const event::Marker& marker) {
  Thread& thread = recording_.profile.threads[marker.thread];
  const bool is_instant = marker.end == marker.start;
  thread.markers.push_back({.start = marker.start,
                            .end = is_instant ? no_value : marker.end,
                            .data = thread.payloads.keep(marker.data),
                            .name = thread.marker_strings.intern(marker.name),
                            .phase = is_instant ? MarkerPhase::instant : MarkerPhase::interval});
}

void Tracker::finish(const RowOf& reader_row_of) {
  schedule_.apply(recording_.profile, [&] { return recording_.stack({}, label("[off CPU]")); });
  sites_.fill([&](Site site) {
    if (site.process) {
      site.mapping = mappings_.find_since_start(site.process, site.address(), site.frame.mode);
    }
    return reader_row_of ? reader_row_of(site) : row_of(site);
  });
}

}  // namespace symbolicate
