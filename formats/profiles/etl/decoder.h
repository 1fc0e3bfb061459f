#pragma once

#include <cstdint>

#include "formats/profiles/etl/files.h"
#include "formats/profiles/etl/markers.h"
#include "formats/profiles/etl/records.h"
#include "formats/profiles/etl/stacks.h"
#include "formats/profiles/etl/trace.h"

namespace symbolicate::etl {

/// Turns the records of the files of one recording, in any order, into a trace.
class Decoder {
 public:
  Decoder(Trace& trace, Purpose purpose, const LogHeader& header);

  void add(const Record& record);
  /// Puts the events in time order, with their stacks and names.
  void finish();

 private:
  /// Each of these gives false for a record that is too short.
  bool add_kernel(const Record& record);
  bool add_process(const Record& record);
  bool add_thread(const Record& record);
  bool add_image(const Record& record);
  bool add_sampling(const Record& record);
  bool add_classic(const Record& record);
  bool add_provided(const Record& record);
  bool add_network_use(const Record& record);

  /// Adds an event, unless the payload that it was read from fell short.
  bool emit(const Record& record, const Payload& payload, decltype(Event::what) what);

  Trace& trace_;
  Purpose purpose_;
  bool clock_is_counter_;
  StackJoiner stacks_{trace_.walks};
  FileNamer files_{trace_};
  MarkerMaker markers_{trace_};
  std::uint64_t short_records_ = 0;
  std::uint64_t counter_samples_ = 0;
  std::uint64_t switch_batches_ = 0;
};

}  // namespace symbolicate::etl
