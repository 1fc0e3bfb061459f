#pragma once

#include <functional>
#include <unordered_map>

#include "formats/profiles/etl/trace.h"
#include "formats/profiles/xperf/dump.h"

namespace symbolicate::xperf {

/// Turns the rows of a dump into the events of the trace that it was made from. Ticks are
/// microseconds.
class RowEvents {
 public:
  /// `emit` gets the events, in the order of the rows. What they refer to goes into `trace`.
  RowEvents(const Dump& dump, etl::Trace& trace, etl::Purpose purpose,
            std::function<void(const etl::Event&)> emit);

  /// Takes in any row but those of samples and stacks.
  void add(const Row& row);
  /// The row's pid. A dump names the process in every row, and need not tell of its start.
  std::uint32_t pid_of(const Row& row);
  /// Gives the trace what the dump says of itself, and puts its strings in UTF-8.
  void finish();

 private:
  enum class Life : std::uint8_t { mentioned, told };

  void add_process(const Row& row);
  void add_thread(const Row& row);
  void add_thread_name(const Row& row);
  void add_image(const Row& row);
  void add_symcache_line(std::string_view line);
  void add_interval(const Row& row);
  void add_io(const Row& row);
  void add_network_use(const Row& row);
  void emit(const Row& row, decltype(etl::Event::what) what) {
    emit_({row.number(Column::time), what});
  }

  const Dump& dump_;
  etl::Trace& trace_;
  etl::Purpose purpose_;
  std::function<void(const etl::Event&)> emit_;
  std::unordered_map<std::uint32_t, Life> processes_;
};

[[nodiscard]] std::uint32_t tid_of(const Row& row);

}  // namespace symbolicate::xperf
