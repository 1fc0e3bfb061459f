#pragma once

#include <array>
#include <map>
#include <vector>

#include "formats/profiles/apple/lines.h"
#include "model/recording.h"

namespace symbolicate::apple {

/// The distinct frames of a report, each parsed once, and the images of its processes. A site's
/// `what` is the number of its text, and its `where` is its process.
class Frames {
 public:
  Frames(Recording& recording, ReportKind kind) : recording_(recording), kind_(kind) {}

  Index add(std::string_view text);
  [[nodiscard]] const FrameText& operator[](Index text) const { return frames_[text]; }
  /// `(*this)[text].address`, without touching the rest.
  [[nodiscard]] std::uint64_t address_of(Index text) const { return uses_[text].address; }
  Index site(Index text, Index process, std::uint16_t inline_depth, bool is_caller);
  void add_image(Index process, Image image);

  /// Where an address lies: by range, since frames and images name a module differently.
  struct Place {
    Index library = no_index;
    std::uint64_t base = 0;
  };
  /// Call it once all images are known.
  Place place_of(Index text, Index process);
  FrameRow frame_of(const Site& site);

  /// Whether a frame names a module that no image holds.
  [[nodiscard]] bool lacks_images() const { return lacks_images_; }

 private:
  struct Listed {
    Image image;
    Index library = no_index;
  };

  /// What each line needs of its text, kept small so that all of them stay in the cache.
  struct Use {
    std::uint64_t address;
    Index process = no_index;
    std::array<Index, 2> sites{};  ///< In that process, as a leaf and as a caller.
  };

  Recording& recording_;
  ReportKind kind_;
  StringTable texts_;
  std::vector<FrameText> frames_;
  std::vector<Use> uses_;
  std::map<std::pair<Index, std::uint64_t>, Listed> images_;  ///< By process and start.
  std::map<std::string_view, Index> unlisted_;                ///< Libraries, by name.
  bool lacks_images_ = false;
};

}  // namespace symbolicate::apple
