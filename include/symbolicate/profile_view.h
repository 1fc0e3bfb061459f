#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "symbolicate/symbolicator.h"

namespace symbolicate {

/// A symbolicated profile as plain tables, which own their data. Times are milliseconds after
/// `start_time`, and NaN where the file has none. What else is unknown is empty, or 0.
struct ProfileView {
  /// In place of a row of `stacks`.
  static constexpr std::uint32_t no_stack = std::numeric_limits<std::uint32_t>::max();

  /// `address` is native code that has no name.
  enum class FrameKind { native, javascript, label, address };

  /// One level of a stack. An inlined call is a frame of its own.
  struct Frame {
    std::string function{};  ///< As `top` calls it: "libxul.so+0x1a2b" if it has no name.
    std::string library{};
    std::string file{};  ///< The source file, or the script.
    std::uint32_t line = 0;
    std::optional<std::uint64_t> address{};  ///< Module-relative, as `Module::lookup` takes it.
    FrameKind kind = FrameKind::label;
    bool inlined = false;
  };

  struct Stack {
    std::uint32_t caller = no_stack;  ///< An earlier row of `stacks`.
    std::uint32_t frame = 0;          ///< The innermost: a row of `frames`.
  };

  struct Metric {
    std::string name{};
    std::string unit{};
  };

  /// `start` and `end` are the halves of an interval that was recorded as two markers.
  enum class Phase { instant, interval, start, end };

  struct Marker {
    std::string name{};
    std::string category{};
    Phase phase = Phase::instant;
    double start = 0;  ///< NaN in the phase `end`.
    double end = 0;    ///< NaN in the phases `instant` and `start`.
    std::uint32_t stack = no_stack;
    std::string data{};  ///< A JSON object.
  };

  struct Thread {
    std::string name{};
    std::string tid{};
    std::string process{};
    std::string pid{};
    // The samples, as columns of one length, in time order. A row may stand for several samples.
    std::vector<double> times{};
    std::vector<std::uint32_t> stacks{};
    std::vector<std::vector<double>> values{};  ///< A column for each of `metrics`.
    std::vector<Marker> markers{};
  };

  ProfileReport report{};         ///< Which profile it is, and its warnings.
  double start_time = 0;          ///< In milliseconds since 1970.
  std::vector<Metric> metrics{};  ///< What its samples measure. The default comes first.
  std::vector<Frame> frames{};
  std::vector<Stack> stacks{};
  std::vector<Thread> threads{};
};

struct ReadJob {
  std::vector<Input> inputs{};
  Selection selection{};
};

/// Symbolicates each profile and hands it to `take`: in order, from any thread, never from two at
/// once. One that fails, or for which `take` throws, is in the report, as for `Symbolicator::run`.
[[nodiscard]] SYMBOLICATE_API Report read_profiles(const Symbolicator& symbolicator,
                                                   const ReadJob& job,
                                                   const std::function<void(ProfileView)>& take);

}  // namespace symbolicate
