#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "base/scan.h"
#include "formats/profiles/perf/placer.h"

namespace symbolicate::perf {

/// The distinct frames of a `perf script` text, each parsed once.
class Frames {
 public:
  Frames(Recording& recording, Tracker& tracker, Placer& placer)
      : recording_(recording), tracker_(tracker), placer_(placer) {}

  /// Numbers the text of a frame; `no_index` if it is none. `in_chain` is false for the frame on a
  /// sample's own line, whose address is always absolute.
  Index add(std::string_view text, bool in_chain);
  /// Takes in the line that `-F +srcline` prints below a frame.
  void add_source(Index frame, std::string_view text);

  /// The stack of these frames, innermost first, in a process as it is now.
  StackIndex stack(std::span<const Index> frames, ProcessIndex process);
  /// Fills in the profile's frames. Call it after the last `stack`.
  void finish();

 private:
  /// What a text's frame depends on, beside its role.
  struct Context {
    std::uint64_t mappings_version = 0;
    ProcessIndex process{};
    std::uint16_t inline_depth = 0;

    bool operator==(const Context&) const = default;
  };
  struct Entry {
    std::array<FrameIndex, 2> as_leaf_and_caller{};  ///< While `context` holds.
    Context context{};
    bool is_frame = false;
    bool in_chain = false;
    FrameLine line{};
    SourceLine source{};
  };
  struct Use {
    Index text;
    Clues clues;
    std::uint16_t inline_depth;
    bool is_caller;

    bool operator==(const Use&) const = default;
    [[nodiscard]] std::uint64_t hash() const {
      return hash_of(text, clues.holder.row(), clues.module.row(), clues.process.row(),
                     inline_depth);
    }
  };

  FrameIndex frame_of(Index text, ProcessIndex process, std::uint16_t inline_depth, bool is_caller);
  FrameRow row_of(const Use& use);

  Recording& recording_;
  Tracker& tracker_;
  Placer& placer_;
  LateFrames<Use> uses_{recording_};
  StringTable texts_;
  TextArena sources_;
  std::vector<Entry> entries_;  ///< By text.
};

}  // namespace symbolicate::perf
