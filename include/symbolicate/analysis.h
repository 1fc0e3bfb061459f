#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "symbolicate/source_access.h"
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
  Selection selection{};  ///< Only what it keeps is checked.
  /// The codes of warnings that are to be mere notes.
  std::vector<std::string> allow{};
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

/// What the rows of a ranking are.
enum class RankBy { function, library, file, line, thread, process, category };
enum class SortBy { self, total };

struct TopJob {
  std::vector<Input> inputs{};
  bool by_library = false;  ///< The same as `by = RankBy::library`.
  bool cpu = false;         ///< Weigh by CPU time, in milliseconds, and not by samples.
  Selection selection{};
  Gates gates{};
  std::string metric{};  ///< As in `Job`.
  RankBy by = RankBy::function;
  SortBy sort = SortBy::self;
};

struct Cost {
  std::string name{};
  std::string library{};  ///< Of a function, where it has one.
  double self = 0;
  double total = 0;        ///< With what it calls. Recursion counts once.
  std::string file{};      ///< Of a row by line, or the script of a function.
  std::uint32_t line = 0;  ///< Of a row by line, or of a function without a name; else 0.
  std::string process{};   ///< Of a thread.
};

struct Ranking {
  std::string unit{};  ///< "samples", "ms", "bytes", or what an event counts.
  double total = 0;
  std::vector<Cost> functions{};  ///< Or whatever `by` says. The heaviest come first.
  Report report{};
  std::string metric{};                ///< What was weighed.
  std::vector<std::string> metrics{};  ///< All that the profiles have.
  RankBy by = RankBy::function;
};

/// Where the time went, summed over all the profiles.
[[nodiscard]] SYMBOLICATE_API Ranking top(const Symbolicator& symbolicator, const TopJob& job);

struct DiffJob {
  Input before;
  Input after;
  bool cpu = false;  ///< Compare CPU time, where the profiles have it.
  /// Fails a gate if a page rises significantly, and by more than this percentage.
  std::optional<double> fail_above{};
  std::string output{};  ///< A file to write as well: ".svg", ".html" or ".md".
  Selection selection{};
  Gates gates{};
  std::string metric{};      ///< As in `Job`; but time is compared where that would count samples.
  bool split_pages = false;  ///< Compare each page load or subtest on its own.
  double confidence = 99;    ///< Percent.
  SourceAccess source{};     ///< For the HTML page.
};

/// Means per run, in `Comparison::unit`.
struct Change {
  double before = 0;
  double after = 0;
  /// How far the confidence interval reaches from `difference()` towards zero. Unset without
  /// repeats on both sides.
  std::optional<double> margin{};
  /// The interval itself. Those of one list all hold together with `Comparison::confidence`.
  std::optional<double> low{};
  std::optional<double> high{};

  [[nodiscard]] double difference() const { return after - before; }
  [[nodiscard]] bool significant() const {
    return margin && (difference() > *margin || difference() < -*margin);
  }
  /// Of `before`, if there was any.
  [[nodiscard]] std::optional<double> percent() const {
    return before > 0 ? std::optional(100 * difference() / before) : std::nullopt;
  }
};

/// The value in each run, in the order of the report.
struct Runs {
  std::vector<double> before{};
  std::vector<double> after{};
};

struct FunctionChange {
  std::string name{};
  Change self{};
  Change total{};         ///< `before` is 0 for a new function, and `after` for one that vanished.
  std::string library{};  ///< As it is called after the change.
  std::string script{};
};

/// How small a rise the runs of a page could have shown, four times in five.
struct Sensitivity {
  double percent = 0;
  std::size_t runs_for_half = 0;  ///< The runs a side that would show half as much.
};

struct PageChange {
  std::string name{};
  std::size_t runs_before = 0;
  std::size_t runs_after = 0;
  Change total{};
  std::vector<FunctionChange> functions{};  ///< Those whose self time changed significantly here.
  std::vector<FunctionChange> callers{};    ///< Those whose total time alone did.
  Runs runs{};
  std::optional<Sensitivity> sensitivity{};
};

/// A function under a cause, and the part of the cause's rise that is in it or its callees.
struct Growth {
  std::string name{};
  std::string library{};
  double change = 0;
};

/// A function in which a significant rise concentrates.
struct Cause {
  std::string page{};
  std::string name{};
  std::string library{};
  std::string script{};
  Change change{};  ///< With its callees, less those that are causes themselves.
  Runs runs{};
  std::vector<std::string> path{};  ///< From the root down to it, where it rose most.
  std::string caller{};  ///< The nearest on that path in the user's own script or code; or empty.
  std::vector<Growth> below{};
};

struct Comparison {
  std::vector<PageChange> pages{};  ///< Those on both sides, by name.
  /// Summed over `pages`, by falling change of self time.
  std::vector<FunctionChange> functions{};
  Report report{};
  std::vector<Cause> causes{};  ///< By falling change.
  /// The pages that are left out, for want of a counterpart.
  std::vector<std::string> only_before{};
  std::vector<std::string> only_after{};
  std::string metric{};
  std::string unit{};
  double confidence = 99;
};

/// What got slower. Pairs pages by name, and takes the profiles of one page as repeats.
[[nodiscard]] SYMBOLICATE_API Comparison diff(const Symbolicator& symbolicator, const DiffJob& job);

struct ShowJob {
  std::string function{};  ///< A whole name, else a regular expression that matches one function.
  std::vector<Input> inputs{};
  bool cpu = false;
  std::string metric{};
  bool assembly = false;  ///< List its instructions too.
  SourceAccess source{};
  Selection selection{};
  Gates gates{};
};

struct Call {
  std::string name{};
  double value = 0;
};

struct LineCost {
  std::string file{};
  std::uint32_t line = 0;
  double self = 0;
  double total = 0;
};

struct InstructionCost {
  std::uint64_t address = 0;  ///< Relative to the library's base.
  std::string text{};
  double self = 0;         ///< With the code that was inlined there.
  double total = 0;        ///< With what it calls.
  std::uint32_t line = 0;  ///< In the function's source, if it was sampled; else 0.
};

/// Consecutive lines of a source file.
struct SourceExcerpt {
  std::string file{};  ///< As in `LineCost`.
  std::string path{};  ///< Where it was read.
  std::uint32_t first_line = 1;
  std::vector<std::string> lines{};
};

/// One function, from close up. Its lists are by falling weight, and instructions by address.
struct Listing {
  std::string name{};  ///< Empty if no profile could be read.
  std::string library{};
  std::string script{};
  std::string metric{};
  std::string unit{};
  double self = 0;
  double total = 0;
  double all = 0;  ///< The weight of all samples.
  std::vector<Call> callers{};
  std::vector<Call> callees{};
  std::vector<LineCost> lines{};
  std::vector<InstructionCost> instructions{};
  std::vector<SourceExcerpt> source{};  ///< What lies around `lines`, where it may be read.
  Report report{};
};

/// Also throws `UsageError` if `job.function` matches no function, or several.
[[nodiscard]] SYMBOLICATE_API Listing show(const Symbolicator& symbolicator, const ShowJob& job);

/// What `--json` prints.
[[nodiscard]] SYMBOLICATE_API std::string to_json(const Listing& listing);
[[nodiscard]] SYMBOLICATE_API std::string to_json(const Ranking& ranking);
[[nodiscard]] SYMBOLICATE_API std::string to_json(const Comparison& comparison);
/// Tables for a terminal, of at most `rows` rows each. Their layout may change.
[[nodiscard]] SYMBOLICATE_API std::string to_text(const Ranking& ranking, std::size_t rows);
[[nodiscard]] SYMBOLICATE_API std::string to_text(const Comparison& comparison, std::size_t rows);
[[nodiscard]] SYMBOLICATE_API std::string to_text(const Listing& listing, std::size_t rows);
/// A review comment.
[[nodiscard]] SYMBOLICATE_API std::string to_markdown(const Comparison& comparison);

}  // namespace symbolicate
