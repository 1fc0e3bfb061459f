#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "base/bytes/scratch.h"
#include "base/bytes/zip_writer.h"
#include "symbolicator/inputs.h"
#include "symbolicator/output/names.h"
#include "symbolicator/output/target.h"

namespace symbolicate {

/// The file identities of a batch and its symbols.
[[nodiscard]] std::set<std::string> identities_of_inputs(const Batch& batch,
                                                         const Options& options);
/// Throws UsageError if `path` is one of them.
void refuse_to_replace(const std::string& path, const std::set<std::string>& identities);

/// A whole output, waiting for its final name.
struct Staged {
  FileName name;
  PackedMember content{};  ///< In scratch. Deflated only if it is bound for a zip.
  std::string bytes{};     ///< In place of that, if it is bound for a callback.
};

/// Where a job's outputs go. Each is written whole first, so none is ever partial under its
/// final name.
class Destination {
 public:
  /// Throws UsageError if the output would replace an input or a symbol source.
  Destination(const Job& job, Session& session, const Batch& batch);

  [[nodiscard]] const Target& target() const { return target_; }
  /// The name for the output of one of the batch's files, or of a part of it, with the target's
  /// extension. The parts of a file in a zip or directory get a folder of that file's name.
  [[nodiscard]] FileName name_for(const InputFile& file, std::string_view part = {}) const;
  /// The name that a file shares with its repeats.
  [[nodiscard]] std::string page_for(const InputFile& file) const;

  /// Has `write` make an output. Any number of threads may call it.
  [[nodiscard]] Staged stage(FileName name, const std::function<void(Sink&)>& write);
  /// Settles an output's name, and returns that. Called in order, by one thread at a time.
  /// Throws UsageError for a second output where there is room for one.
  std::string publish(Staged staged);
  /// Completes what needs all outputs, and says in the report where they are or what went wrong.
  void finish(Report& report);

 private:
  /// For the errors of writing, which would else seem to be about the input.
  [[nodiscard]] std::string output_label() const;
  void write_compressed(const std::function<void(Sink&)>& write, Sink& out);
  Staged write_to_scratch(FileName name, const std::function<void(Sink&)>& write);
  void add_to_zip(const PackedMember& member);
  void publish_held(Report& report);

  const Job& job_;
  const Batch& batch_;
  ThreadBudget& budget_;
  Target target_;
  std::vector<std::string> folders_;  ///< By input; empty if there is one.
  std::set<std::string> inputs_;      ///< File identities.
  Scratch scratch_;
  UniqueNames names_;
  std::vector<PackedMember> held_;
  std::string zip_path_;
  std::optional<ZipWriter> zip_;
};

}  // namespace symbolicate
