#include "formats/profiles/apple/frames.h"

namespace symbolicate::apple {

Index Frames::add(std::string_view text) {
  const Index index = texts_.intern(text);
  if (index == frames_.size()) {
    frames_.push_back(parse_frame(texts_[index], kind_));
    uses_.push_back({frames_.back().address});
  }
  return index;
}

Index Frames::site(Index text, Index process, std::uint16_t inline_depth, bool is_caller) {
  const Site site{text, process, no_index, inline_depth, is_caller};
  if (inline_depth > 0) {
    return recording_.site(site);
  }
  Use& use = uses_[text];
  if (use.process != process) {
    use = {use.address, process, {no_index, no_index}};
  }
  Index& known = use.sites[is_caller ? 1 : 0];
  return known = known == no_index ? recording_.new_site(site) : known;
}

void Frames::add_image(Index process, Image image) {
  const std::pair key(process, image.start);
  images_[key] = {std::move(image)};
}

Frames::Place Frames::place_of(Index text, Index process) {
  const FrameText& frame = frames_[text];
  if (frame.address == no_address) {
    return {};
  }
  auto below = images_.upper_bound({process, frame.address});
  if (below != images_.begin() && (--below)->first.first == process) {
    auto& [image, library] = below->second;
    // An image without an end must not swallow JIT code, or a module that is not listed.
    const bool holds = image.last != no_address   ? frame.address <= image.last
                       : frame.base != no_address ? frame.base == image.start
                                                  : !frame.module.empty();
    if (holds && image.id.name != "???" && !image.id.name.empty()) {
      if (library == no_index) {
        library = recording_.libraries.add({image.id});
      }
      return {library, image.start};
    }
  }
  lacks_images_ |= !frame.module.empty();
  if (frame.module.empty() || frame.base > frame.address) {
    return {};
  }
  const auto [known, is_new] = unlisted_.try_emplace(frame.module);
  if (is_new) {
    known->second = recording_.libraries.add({module_of(frame.module, "")});
  }
  return {known->second, frame.base};
}

FrameRow Frames::frame_of(const Site& site) {
  const auto text = static_cast<Index>(site.what);
  const FrameText& printed = frames_[text];
  const std::string_view name = is_plausible_offset(printed.offset) ? printed.symbol : "";
  const Place place = place_of(text, site.where);
  FrameRow frame;
  if (place.library != no_index) {
    const std::uint64_t address = printed.address - place.base;
    frame = {.name = recording_.string(name),
             .library = place.library,
             .address = site.is_caller ? nudge(address) : address,
             .kind = FrameKind::native};
  } else {
    frame = recording_.unplaced_frame(name, printed.module, printed.address);
    if (printed.address == no_address && printed.module.empty()) {
      frame.kind = FrameKind::label;
    }
  }
  frame.file = recording_.string(printed.source.file);
  frame.line = printed.source.line;
  if (place.library != no_index && is_kernel_address(printed.address)) {
    frame.category = recording_.kernel_category();
  }
  return frame;
}

}  // namespace symbolicate::apple
