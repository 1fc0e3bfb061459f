#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "base/scan.h"
#include "formats/profiles/perf/tasks.h"

namespace symbolicate::perf {

/// The distinct frames of a recording, each parsed once, and the modules that they lie in.
class Frames {
 public:
  Frames(Recording& recording, const Tasks& tasks) : recording_(recording), tasks_(tasks) {}

  /// Numbers the text of a frame; `no_index` if it is none. `in_chain` is false for the frame on a
  /// sample's own line, whose address is always absolute.
  Index add(std::string_view text, bool in_chain);
  /// Takes in the line that `-F +srcline` prints below a frame.
  void add_source(Index frame, std::string_view text);
  void add_build_id(const BuildIdLine& line);

  /// The stack of these frames, innermost first, in a process as it is now.
  StackIndex stack(std::span<const Index> frames, ProcessIndex process);

  /// Settles what the addresses mean. Call it after the last `stack`, to fill in the frames.
  void settle();

 private:
  struct Entry {
    /// The sites of its use as a leaf and as a caller, while `context` holds.
    std::array<FrameIndex, 2> sites{};
    std::uint64_t context = 0;
    bool is_frame = false;
    bool in_chain = false;
    FrameLine line{};
    SourceLine source{};
  };

  struct Site {
    Index text;
    Index mapping;
    ProcessIndex process;  ///< Set only if no mapping holds the address.
    std::uint16_t inline_depth;
    bool is_caller;

    bool operator==(const Site&) const = default;
    [[nodiscard]] std::uint64_t hash() const { return hash_of(text, mapping, process.row()); }
  };

  FrameRow frame_of(const Site& site);
  FrameIndex site_of(Index frame, ProcessIndex process, std::uint16_t inline_depth, bool is_caller);
  LibraryIndex library_of(std::string_view path, Index mapping, ProcessIndex absolute_in);
  void offer_anchor(LibraryIndex library, const FrameLine& line, std::uint64_t address);

  Recording& recording_;
  const Tasks& tasks_;
  LateFrames<Site> sites_{recording_};
  StringTable texts_;
  TextArena sources_;
  std::vector<Entry> entries_;  ///< By text.
  std::map<std::string, std::string, std::less<>> build_ids_;
  /// By path, mapping and, for absolute addresses without a mapping, process.
  std::map<std::tuple<std::string_view, Index, ProcessIndex>, LibraryIndex> libraries_;
  std::map<LibraryIndex, std::pair<std::string_view, std::uint64_t>> anchors_;  ///< By library.
  /// How many frames of call chains speak for absolute addresses, and how many for file offsets.
  std::uint64_t absolute_votes_ = 0;
  std::uint64_t offset_votes_ = 0;
  bool chains_are_absolute_ = false;
};

}  // namespace symbolicate::perf
