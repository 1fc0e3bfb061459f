#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/samples.h"

namespace symbolicate {

using MarkerStrings = IndexedStrings<MarkerStringIndex>;

enum class MarkerPhase : std::uint8_t { instant, interval, start, end };

struct Marker {
  double start = no_value;  ///< None in phase `end`.
  double end = no_value;    ///< None in phases `instant` and `start`.
  /// A JSON object in the processed format, less its `cause`; or empty. Fields that the marker
  /// schema calls unique strings are indices into `Thread::marker_strings`. The text lies in
  /// `Thread::payloads` or `Profile::storage`.
  std::string_view data{};
  MarkerStringIndex name{};
  CategoryIndex category{0};
  CauseIndex cause{};
  MarkerPhase phase = MarkerPhase::instant;
};

/// The stack that a marker captured.
struct MarkerCause {
  StackIndex stack{};
  double time = no_value;
  std::string_view tid{};  ///< JSON text, kept like `Marker::data`; or empty.
};

/// A JavaScript or native allocation. The views are JSON text, kept like `Marker::data`, or empty.
struct Allocation {
  double time = 0;
  double bytes = 0;
  StackIndex stack{};
  std::string_view class_name{}, type_name{}, coarse_type{}, in_nursery{};  ///< JavaScript only.
  std::string_view memory_address{}, thread_id{};                           ///< Native only.
};

/// A member of a JSON object that is carried to the output without being understood.
struct RawMember {
  std::string key{};
  std::string json{};
};

struct Thread {
  std::string name{};
  std::string tid{};
  ProcessIndex process{0};
  bool is_main = false;
  double register_time = 0;
  double unregister_time = no_value;
  std::vector<RawMember> extra{};

  /// Where its stacks are. Other threads may have theirs there too.
  StackTableIndex stack_table{0};
  Samples samples{};
  std::vector<Marker> markers{};  ///< By `end` where there is one, else by `start`.
  IndexedVector<CauseIndex, MarkerCause> causes{};
  std::vector<Allocation> js_allocations{};
  std::vector<Allocation> native_allocations{};
  /// Each thread has its own, so that the numbers in its payloads' text need no rewriting.
  MarkerStrings marker_strings{};
  TextArena payloads{};
};

/// Puts a thread's samples and markers in the order that `Thread` promises. Stable.
void sort_by_time(Thread& thread);

/// Calls `visit(StackIndex&)` for each reference to a stack row from outside the stack table.
template <typename AnyThread, typename Visit>
void for_each_stack_reference(AnyThread& thread, Visit visit) {
  const auto visit_if_set = [&](auto& stack) {
    if (stack) {
      visit(stack);
    }
  };
  for (auto& stack : thread.samples.stack) {
    visit_if_set(stack);
  }
  for (auto& cause : thread.causes) {
    visit_if_set(cause.stack);
  }
  for (auto* allocations : {&thread.js_allocations, &thread.native_allocations}) {
    for (auto& allocation : *allocations) {
      visit_if_set(allocation.stack);
    }
  }
}

}  // namespace symbolicate
