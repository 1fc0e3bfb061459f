#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "symbolicate/symbolicator.h"

// Questions about profiles. Like `Symbolicator::run`, each records in its report a profile that
// fails and goes on, and throws `UsageError` and `Cancelled`.
namespace symbolicate {

/// What a profile must have to be trusted.
struct Expectations {
  /// A time without samples is a hole if it is longer than both of these.
  double gap_milliseconds = 100;
  double gap_intervals = 20;
  std::vector<std::string> threads{};  ///< The names of threads that must have been sampled.
};

struct CheckJob {
  std::vector<Input> inputs{};
  Expectations expected{};
  Gates gates{};
};

/// Lists each profile that cannot be trusted in `Report::failed_gates`; its warnings say why.
[[nodiscard]] SYMBOLICATE_API Report check(const Symbolicator& symbolicator, const CheckJob& job);

enum class MergeMode {
  processes,  ///< Side by side on one clock, each with its own threads.
  by_name,    ///< One after another, in one thread for each process and thread name.
};

/// Runs `job` with all its profiles joined into one.
[[nodiscard]] SYMBOLICATE_API Report merge(const Symbolicator& symbolicator, const Job& job,
                                           MergeMode mode = MergeMode::processes);

struct TopJob {
  std::vector<Input> inputs{};
  bool by_library = false;
  bool cpu = false;  ///< Weigh by CPU time, in milliseconds, and not by samples.
  Selection selection{};
  Gates gates{};
  std::string metric{};  ///< As in `Job`.
};

struct Cost {
  std::string name{};
  std::string library{};  ///< Of a function, where it has one.
  double self = 0;
  double total = 0;  ///< With what it calls. Recursion counts once.
};

struct Ranking {
  std::string unit{};  ///< "samples", "ms", "bytes", or what an event counts.
  double total = 0;
  std::vector<Cost> functions{};  ///< Or libraries. By falling `self`.
  Report report{};
  std::string metric{};                ///< What was weighed.
  std::vector<std::string> metrics{};  ///< All that the profiles have.
};

/// Where the time went, summed over all the profiles.
[[nodiscard]] SYMBOLICATE_API Ranking top(const Symbolicator& symbolicator, const TopJob& job);

struct DiffJob {
  Input before;
  Input after;
  bool cpu = false;  ///< Compare CPU time, where the profiles have it.
  /// Fails a gate if a page's total rises significantly, and by more than this percentage.
  std::optional<double> fail_above{};
  std::string output{};  ///< A file to write as well: ".svg", ".html" or ".md".
  Selection selection{};
  Gates gates{};
  std::string metric{};  ///< As in `Job`.
};

/// Mean milliseconds per run.
struct Change {
  double before = 0;
  double after = 0;
  /// Half the width of the confidence interval of `difference()`. The intervals of one list all
  /// hold together with 99% confidence. Unset without repeats on both sides.
  std::optional<double> margin{};

  [[nodiscard]] double difference() const { return after - before; }
  [[nodiscard]] bool significant() const {
    return margin && (difference() > *margin || difference() < -*margin);
  }
};

struct FunctionChange {
  std::string name{};
  Change self{};
  Change total{};  ///< `before` is 0 for a new function, and `after` for one that vanished.
};

struct PageChange {
  std::string name{};
  std::size_t runs_before = 0;
  std::size_t runs_after = 0;
  Change total{};
  std::vector<FunctionChange> functions{};  ///< Those whose self time changed significantly here.
};

struct Comparison {
  std::vector<PageChange> pages{};  ///< Those on both sides, by name.
  /// Summed over `pages`, by falling change of self time.
  std::vector<FunctionChange> functions{};
  Report report{};
};

/// What got slower. Pairs pages by name, and takes the profiles of one page as repeats.
[[nodiscard]] SYMBOLICATE_API Comparison diff(const Symbolicator& symbolicator, const DiffJob& job);

/// What `--json` prints.
[[nodiscard]] SYMBOLICATE_API std::string to_json(const Ranking& ranking);
[[nodiscard]] SYMBOLICATE_API std::string to_json(const Comparison& comparison);
/// Tables for a terminal, of at most `rows` rows each. Their layout may change.
[[nodiscard]] SYMBOLICATE_API std::string to_text(const Ranking& ranking, std::size_t rows);
[[nodiscard]] SYMBOLICATE_API std::string to_text(const Comparison& comparison, std::size_t rows);

}  // namespace symbolicate
