#include "symbolicator/transforms/restack.h"

#include <utility>

namespace symbolicate {
namespace {

/// What a stack passes on to its callees.
struct Inherited {
  CategoryIndex category{};
  Index subcategory = no_index;
  bool lost_category = false;  ///< The frame that had it is gone.
  /// The depth of a call that is inlined here: how many frames of this address are kept.
  std::uint32_t inline_depth = 0;
};

}  // namespace

IndexedVector<StackIndex, StackIndex> restack(StackTable& table,
                                              const std::function<bool(const FrameRow&)>& keep,
                                              bool collapses) {
  IndexedVector<FrameIndex, bool> is_kept;
  for (const FrameRow& frame : table.frames) {
    is_kept.push_back(keep(frame));
  }
  StackTableBuilder builder;
  builder.table.symbols = std::move(table.symbols);
  IndexedVector<StackIndex, StackIndex> places;
  IndexedVector<StackIndex, Inherited> inherited;
  for (const auto& [prefix, index] : table.stacks) {
    FrameRow frame = table.frames[index];
    StackIndex place = prefix ? places[prefix] : StackIndex();
    Inherited own = prefix ? inherited[prefix] : Inherited{};
    own.inline_depth = frame.inline_depth == 0 ? 0 : own.inline_depth;
    if (frame.category) {
      own = {frame.category, frame.subcategory, true, own.inline_depth};
    }
    if (is_kept[index]) {
      // The innermost call stays, since it has the line that was running.
      if (const FrameRow* const caller = place ? &builder.table.frame_of(place) : nullptr;
          collapses && caller != nullptr && frame.function && caller->function == frame.function &&
          caller->function_line == frame.function_line) {
        own.lost_category |= static_cast<bool>(caller->category);
        own.inline_depth -= own.inline_depth > 0 ? 1 : 0;
        place = builder.table.stacks[place].prefix;
      }
      if (std::exchange(own.lost_category, false)) {
        frame.category = own.category;
        frame.subcategory = own.subcategory;
      }
      frame.inline_depth = own.inline_depth++;
      place = builder.stack(place, builder.frame(frame));
    }
    places.push_back(place);
    inherited.push_back(own);
  }
  table = std::move(builder.table);
  return places;
}

}  // namespace symbolicate
