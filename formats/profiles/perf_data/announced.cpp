#include "formats/profiles/perf_data/announced.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/bytes/text_stream.h"
#include "base/scan.h"
#include "model/marker_file.h"

namespace symbolicate::perf_data {
namespace {

constexpr std::string_view clock_remedy =
    "record with `perf record -k mono` or `simpleperf record --clockid monotonic`";

std::uint64_t nanoseconds_of(std::uint64_t ticks, const TickScale& scale) {
  const std::uint64_t low = ticks & ((std::uint64_t{1} << scale.shift) - 1);
  return scale.zero + (ticks >> scale.shift) * scale.factor + (low * scale.factor >> scale.shift);
}

}  // namespace

AnnouncedFiles::AnnouncedFiles(Recording& recording, Tracker& tracker, const Survey& survey,
                               Modules& modules, const SideFiles& side_files)
    : recording_(recording),
      tracker_(tracker),
      survey_(survey),
      modules_(modules),
      side_files_(side_files) {}

bool AnnouncedFiles::announces(const MapRecord& map) {
  const auto name = parse_side_file_name(map.path);
  return name && name->kind != SideFileName::Kind::perf_map;
}

std::vector<AnnouncedFiles::Announcement> AnnouncedFiles::list() const {
  std::vector<Announcement> all;
  std::set<std::pair<event::Id, std::string_view>> seen;
  std::set<std::string_view> names;
  std::map<event::Id, Order> last_exec;
  for (const auto& [order, record] : survey_.changes) {
    if (record.type == RecordType::mmap || record.type == RecordType::mmap2) {
      const auto map = parse_map(record);
      if (map && announces(*map) && seen.emplace(map->task.pid, map->path).second) {
        all.push_back({std::string(map->path), map->task, order});
        names.insert(base_name(map->path));
      }
    } else if (record.type == RecordType::comm && record.is_flagged()) {
      last_exec[parse_name(record).value_or(event::ThreadName()).task.pid] = order;
    } else if (const auto fork =
                   record.type == RecordType::fork ? parse_fork(record) : std::nullopt;
               fork && fork->child.pid != fork->parent.pid) {
      last_exec[fork->child.pid] = order;
    }
  }
  for (const auto& [name, file] : side_files_.given()) {
    const auto parsed = parse_side_file_name(name);
    if (parsed && parsed->kind != SideFileName::Kind::perf_map && !names.contains(name) &&
        survey_.sampled_pids.contains(parsed->task.pid)) {
      const bool is_of_thread = parsed->task.tid != parsed->task.pid;
      all.push_back({name, parsed->task, is_of_thread ? ~Order{0} : last_exec[parsed->task.pid]});
    }
  }
  return all;
}

void AnnouncedFiles::add_steps(std::vector<Step>& steps) {
  for (const Announcement& announcement : list()) {
    const auto file = side_files_.find(announcement.path);
    if (!file) {
      recording_.note(
          "missing-side-file",
          fmt::format("{} was not found; put it beside the recording", announcement.path));
    } else if (announcement.path.ends_with(".dump")) {
      add_jitdump(announcement, *file, steps);
    } else {
      steps.push_back({announcement.order, [this, task = announcement.task, file] {
                         side_files_.read(*file,
                                          [&](Stream& text) { add_markers(task, *file, text); });
                       }});
    }
  }
}

void AnnouncedFiles::add_jitdump(const Announcement& announcement, const FileRef& file,
                                 std::vector<Step>& steps) {
  std::optional<JitDump> read;
  side_files_.read(file, [&](Stream& stream) { read = read_jitdump(stream); });
  if (!read || read->is_damaged) {
    recording_.warn("damaged-jitdump", file.location + (read ? " is damaged, and was read in part"
                                                             : " is no jitdump"));
  }
  if (!read) {
    return;
  }
  const JitDump& dump = dumps_.emplace_back(std::move(*read));
  const std::optional<TickScale>& scale = survey_.tick_scale;
  const bool has_times =
      survey_.first_time && (dump.counts_ticks ? scale.has_value() : survey_.has_monotonic_clock());
  if (!has_times) {
    recording_.warn("other-clock",
                    fmt::format("{} is on another clock than the samples, so an address that was "
                                "used again is named after its last function; {}",
                                file.location, clock_remedy));
  }
  const ModuleIndex module = modules_.jitdump(announcement.path);
  const event::Id pid = announcement.task.pid;
  for (const JitDump::Load& load : dump.loads) {
    const Order order = !has_times          ? announcement.order
                        : dump.counts_ticks ? nanoseconds_of(load.time, *scale)
                                            : load.time;
    steps.push_back({order, [this, &dump, &load, module, pid, has_times] {
                       if (load.moved_from && has_times) {
                         tracker_.add(event::JitUnload{pid, *load.moved_from, load.size});
                       }
                       const auto& [name, lines] = dump.functions[load.function];
                       tracker_.add(
                           event::JitCode{pid, load.start, load.size, module, name, lines});
                     }});
  }
}

/// Lines of "START END NAME", in nanoseconds.
void AnnouncedFiles::add_markers(event::Task task, const FileRef& file, Stream& text) {
  Meta& meta = recording_.profile.meta;
  if (meta.marker_schemas.empty()) {
    meta.marker_schemas.push_back({std::string(measure_type), std::string(measure_schema)});
    if (!survey_.has_monotonic_clock()) {
      meta.markers_share_clock = false;
      recording_.warn("other-clock",
                      fmt::format("its markers are on another clock than its samples, "
                                  "and cannot cut them; {}",
                                  clock_remedy));
    }
  }
  const ThreadIndex thread = tracker_.thread(task);
  std::uint64_t skipped = 0;
  for (LineReader lines(text); auto line = lines.next();) {
    const bool is_empty = trim(*line).empty();
    const auto start = parse_decimal(take_word(*line));
    const auto end = parse_decimal(take_word(*line));
    if (start && end && *start <= *end && !trim(*line).empty()) {
      tracker_.add(event::Marker{thread, survey_.milliseconds(*start), survey_.milliseconds(*end),
                                 trim(*line), measure_payload});
    } else {
      skipped += is_empty ? 0 : 1;
    }
  }
  if (skipped > 0) {
    recording_.warn("damaged-line",
                    fmt::format("{} lines of {} were skipped", skipped, file.location));
  }
}

}  // namespace symbolicate::perf_data
