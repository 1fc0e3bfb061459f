#pragma once

#include <array>
#include <map>
#include <vector>

#include "formats/profiles/apple/lines.h"
#include "model/recording.h"

namespace symbolicate::apple {

/// The distinct frames of a report, each parsed once, and the images of its processes.
class Frames {
 public:
  Frames(Recording& recording, ReportKind kind) : recording_(recording), kind_(kind) {}

  Index add(std::string_view text);
  [[nodiscard]] const FrameText& operator[](Index text) const { return frames_[text]; }
  /// `(*this)[text].address`, without touching the rest.
  [[nodiscard]] std::uint64_t address_of(Index text) const { return uses_[text].address; }
  FrameIndex frame(Index text, ProcessIndex process, std::uint16_t inline_depth, bool is_caller);
  void add_image(ProcessIndex process, Image image);

  /// Where an address lies: by range, since frames and images name a module differently.
  struct Place {
    LibraryIndex library{};
    std::uint64_t base = 0;
  };
  /// Call it once all images are known.
  Place place_of(Index text, ProcessIndex process);
  /// Works out the frames that `frame` stood for. Call it once all images are known.
  void fill();

  /// Whether a frame names a module that no image holds.
  [[nodiscard]] bool lacks_images() const { return lacks_images_; }

 private:
  /// One use of a frame's text.
  struct Site {
    Index text;
    ProcessIndex process;
    std::uint16_t inline_depth;
    bool is_caller;  ///< Its address is a return address.

    bool operator==(const Site&) const = default;
    [[nodiscard]] std::uint64_t hash() const {
      return hash_of(text, process.row(), inline_depth, is_caller);
    }
  };
  struct Listed {
    Image image;
    LibraryIndex library{};
  };

  /// What each line needs of its text, kept small so that all of them stay in the cache.
  struct Use {
    std::uint64_t address;
    ProcessIndex process{};
    std::array<FrameIndex, 2> frames{};  ///< In that process, as a leaf and as a caller.
  };

  FrameRow frame_of(const Site& site);

  Recording& recording_;
  LateFrames<Site> sites_{recording_};
  ReportKind kind_;
  StringTable texts_;
  std::vector<FrameText> frames_;
  std::vector<Use> uses_;
  std::map<std::pair<ProcessIndex, std::uint64_t>, Listed> images_;  ///< By process and start.
  std::map<std::string_view, LibraryIndex> unlisted_;                ///< Libraries, by name.
  bool lacks_images_ = false;
};

}  // namespace symbolicate::apple
