#pragma once

#include <memory>
#include <span>
#include <string>

#include "symbolicator/output/destination.h"

namespace symbolicate {

/// A symbolicated profile, or a part of one, that is ready to be written.
struct Piece {
  const Profile& profile;
  const ProfileSymbols& symbols;
  FileName name;
  std::string page;                     ///< The same for the repeats of a profile.
  std::string part;                     ///< Its name among the parts of a split; else empty.
  std::string title;                    ///< For a person.
  std::span<const Warning> warnings{};  ///< Those that concern this part of a split alone.
};

/// Turns the pieces of a batch into what a job asked for.
class Outputs {
 public:
  virtual ~Outputs() = default;
  /// Takes a piece of the batch's file `index`. Threads may call it at once for different files.
  virtual void add(std::size_t index, const Piece& piece) = 0;
  /// All pieces of that file are in. Called in order, by one thread at a time.
  virtual void commit(std::size_t index, ProfileReport& report) = 0;
  /// Called once, before the destination is finished.
  virtual void finish(Report& /*report*/) {}
};

struct OutputContext {
  const Job& job;
  const Batch& batch;
  ThreadBudget& budget;
  Destination& destination;
};

/// "run.zip", or "a.json and 2 others".
[[nodiscard]] std::string title_of(const Batch& batch);

/// A file for each piece.
[[nodiscard]] std::unique_ptr<Outputs> file_outputs(const OutputContext& context);
/// One HTML page on all the pieces.
[[nodiscard]] std::unique_ptr<Outputs> run_report(const OutputContext& context);

}  // namespace symbolicate
