#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/bytes/sink.h"
#include "symbolicator/server/module_lookup.h"
#include "symbolicator/server/request.h"

namespace symbolicate::server {

/// The answer to one request. It keeps the symbols and not their text, which repeats long names
/// for every frame and can be a hundred times the size of the request.
class Reply {
 public:
  /// Looks up each module once, however many jobs and spellings it comes in.
  Reply(ApiVersion version, std::vector<RequestJob> jobs, ModuleLookup& modules);

  /// Writes the same JSON each time.
  void write(Sink& out) const;

 private:
  struct Answer {
    Outcome outcome;
    std::vector<std::string> quoted{};  ///< The JSON of each of the symbols' strings.
  };
  /// An entry of a job's memory map.
  struct Listed {
    std::string quoted_name;
    Index answer = no_index;  ///< None if no frame uses it.
  };

  void write_v5_job(Sink& out, std::size_t job) const;
  void write_v4_job(Sink& out) const;
  void write_v5_frame(Sink& out, const RequestFrame& frame, const Listed* module) const;
  /// Calls `write_frame(frame, its position in its stack)` inside an array for each stack.
  static void write_stacks(
      Sink& out, const RequestJob& job,
      const std::function<void(const RequestFrame&, std::size_t)>& write_frame);

  ApiVersion version_;
  std::vector<RequestJob> jobs_;
  std::vector<std::vector<Listed>> listed_;  ///< For each job.
  std::vector<Answer> answers_;
};

}  // namespace symbolicate::server
