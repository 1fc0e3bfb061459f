#include "formats/profiles/etl/tasks.h"

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "base/text.h"

namespace symbolicate::etl {
namespace {

/// Dates the first listing of each process and thread back to the earliest that it can have begun.
void backdate_listings(std::vector<Event>& events) {
  std::vector<Event*> sightings;
  for (Event& event : events) {
    if (std::holds_alternative<ProcessSeen>(event.what) ||
        std::holds_alternative<ThreadSeen>(event.what)) {
      sightings.push_back(&event);
    }
  }
  std::ranges::stable_sort(sightings, {}, &Event::ticks);
  std::unordered_map<std::uint32_t, std::uint64_t> process_starts;
  std::unordered_set<std::uint32_t> threads;
  for (Event* const event : sightings) {
    if (const auto* const process = std::get_if<ProcessSeen>(&event->what)) {
      if (process->sighting == Sighting::start) {
        process_starts[process->pid] = event->ticks;
      } else if (process_starts.try_emplace(process->pid, 0).second) {
        event->ticks = 0;
      }
    } else if (const auto& thread = std::get<ThreadSeen>(event->what);
               threads.insert(thread.tid).second && thread.sighting == Sighting::listing) {
      const auto start = process_starts.find(thread.pid);
      event->ticks = (start == process_starts.end() ? 0 : start->second) + 1;
    }
  }
}

/// The kernel may keep only the first 14 or 15 characters of a process's name.
bool is_executable_of(std::string_view process, std::string_view image) {
  return equals_ignoring_case(process.size() >= 14 ? image.substr(0, process.size()) : image,
                              process);
}

/// A main thread starts before its executable is told of, so threads are judged at the end.
void find_threads_of_executables(Trace& trace) {
  struct Program {
    Index name = no_index;
    std::uint64_t base = 0;
    std::uint64_t size = 0;
  };
  std::deque<Program> programs;
  std::unordered_map<std::uint32_t, Program*> running;
  std::vector<std::pair<ThreadSeen*, const Program*>> threads;
  for (Event& event : trace.events) {
    if (const auto* const process = std::get_if<ProcessSeen>(&event.what)) {
      if (process->sighting == Sighting::start || !running.contains(process->pid)) {
        running[process->pid] = &programs.emplace_back(Program{process->name});
      }
    } else if (auto* const thread = std::get_if<ThreadSeen>(&event.what)) {
      if (const auto program = running.find(thread->pid); program != running.end()) {
        threads.emplace_back(thread, program->second);
      }
    } else if (const auto* const seen = std::get_if<ImageSeen>(&event.what)) {
      const Images::Image& image = trace.images[seen->image];
      const auto program = running.find(image.place.pid);
      if (program != running.end() && program->second->size == 0 &&
          is_executable_of(trace.strings[program->second->name],
                           base_name(trace.images.path(seen->image)))) {
        program->second->base = image.place.base;
        program->second->size = image.size;
      }
    }
  }
  for (const auto& [thread, program] : threads) {
    thread->starts_in_executable = thread->entry - program->base < program->size;
  }
}

/// A thread runs on for a moment after its end is logged, so only a new one takes its id.
void find_processes_of_samples(std::vector<Event>& events) {
  std::unordered_map<std::uint32_t, std::uint32_t> pids{{0, 0}};
  for (Event& event : events) {
    if (const auto* const thread = std::get_if<ThreadSeen>(&event.what)) {
      pids[thread->tid] = thread->pid;
    } else if (auto* const sample = std::get_if<Sample>(&event.what)) {
      const auto known = pids.find(sample->tid);
      sample->pid = known == pids.end() ? unknown_pid : known->second;
    }
  }
}

}  // namespace

void settle_tasks(Trace& trace) {
  backdate_listings(trace.events);
  sort_by_ticks(trace.events);
  find_threads_of_executables(trace);
  find_processes_of_samples(trace.events);
}

}  // namespace symbolicate::etl
