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

FrameIndex Frames::frame(Index text, ProcessIndex process, std::uint16_t inline_depth,
                         bool is_caller) {
  const Site site{text, process, inline_depth, is_caller};
  if (inline_depth > 0) {
    return sites_.at(site);
  }
  Use& use = uses_[text];
  if (use.process != process) {
    use = {use.address, process};
  }
  FrameIndex& known = use.frames[is_caller ? 1 : 0];
  return known = known ? known : sites_.at_new(site);
}

void Frames::add_image(ProcessIndex process, Image image) {
  const std::pair key(process, image.start);
  images_[key] = {std::move(image)};
}

Frames::Place Frames::place_of(Index text, ProcessIndex process) {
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
      if (!library) {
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

void Frames::fill() {
  sites_.fill([this](const Site& site) { return frame_of(site); });
}

FrameRow Frames::frame_of(const Site& site) {
  const FrameText& printed = frames_[site.text];
  const std::string_view name =
      names_function(printed.symbol, printed.offset) ? printed.symbol : "";
  const Place place = place_of(site.text, site.process);
  FrameRow frame;
  if (place.library) {
    const std::uint64_t address = printed.address - place.base;
    frame = recording_.native_frame(
        name, Address::relative(place.library, site.is_caller ? nudge(address) : address));
  } else if (printed.address == no_address && printed.module.empty() && !name.empty()) {
    frame.function = recording_.profile.functions.add_label(name);
  } else {
    frame = recording_.unplaced_frame(name, printed.module, printed.address);
  }
  frame.inline_depth = site.inline_depth;
  frame.file = recording_.file(printed.source.file);
  frame.line = printed.source.line;
  if (place.library && is_kernel_address(printed.address)) {
    frame.category = recording_.kernel_category();
  }
  return frame;
}

}  // namespace symbolicate::apple
