#include <set>

#include "formats/profiles/gecko/payload_mover.h"
#include "formats/profiles/processed/marker_schemas.h"
#include "formats/profiles/processed/versions.h"
#include "formats/profiles/processed/write/event_writer.h"
#include "formats/profiles/processed/write/outline_writer.h"
#include "formats/profiles/processed/write/shared_tables.h"
#include "formats/profiles/processed/write/writer.h"
#include "model/window_finder.h"

namespace symbolicate {
namespace processed {
namespace {

/// The viewer shows a tab the threads that worked for its pages.
void write_used_windows(const Profile& profile, const Thread& thread, WindowFinder& finder,
                        Sink& out) {
  const StackTable& table = profile.stacks_of(thread);
  for_each_stack_reference(thread, [&](StackIndex stack) { finder.add(table, stack); });
  std::set<std::uint64_t> windows = finder.take();
  for (const Marker& marker : thread.markers) {
    if (const std::uint64_t window = gecko::window_of(marker.data); window != 0) {
      windows.insert(window);
    }
  }
  if (!windows.empty()) {
    json::Writer list;
    out.write(R"(,"usedInnerWindowIDs":)");
    out.write(list.array(windows, [&](std::uint64_t window) { list.integer(window); }).text());
  }
}

/// Numbers the stacks and strings of one thread as `shared` does.
class SharedNumbering final : public EventNumbering {
 public:
  SharedNumbering(const Thread& thread, SharedTables& shared, gecko::PayloadMover& payloads)
      : thread_(thread),
        strings_(shared.strings),
        payloads_(payloads),
        first_stack_(shared.first_stack(thread.stack_table)),
        places_(thread.marker_strings.size(), no_index) {}

  Index stack(StackIndex own) override { return own ? first_stack_ + own.row() : no_index; }

  Index string(MarkerStringIndex own) override {
    Index& place = places_[own];
    return place = place == no_index ? strings_.of(thread_.marker_strings[own]) : place;
  }

  std::string_view payload(const Marker& marker) override {
    if (marker.data.empty()) {
      return {};
    }
    extension_ = extension_payload(thread_, marker);
    return !extension_.empty() ? std::string_view(extension_)
                               : payloads_.move(marker.data, thread_.marker_strings, add_string_);
  }

 private:
  const Thread& thread_;
  StringArray& strings_;
  gecko::PayloadMover& payloads_;
  const gecko::PayloadMover::AddString add_string_ = [this](MarkerStringIndex own) {
    return string(own);
  };
  Index first_stack_;
  IndexedVector<MarkerStringIndex, Index> places_;
  std::string extension_;
};

}  // namespace
}  // namespace processed

void write_jslb(const Profile& profile, const WriteContext& context, Sink& out) {
  using namespace processed;
  const OutlineWriter outline(profile, newest_version);
  SharedTables shared(profile);
  gecko::PayloadMover payloads(profile.meta);
  WindowFinder windows;
  Slabs slabs;
  const std::string threads = slabs.add_json([&](Sink& text) {
    outline.write_threads(text, [&](const Thread& thread) {
      SharedNumbering numbering(thread, shared, payloads);
      write_events(profile, thread, {newest_version, context.metric}, numbering, text);
      if (!profile.pages.empty()) {
        write_used_windows(profile, thread, windows, text);
      }
    });
  });
  const std::string tables = shared.write(slabs);
  slabs.add_json([&](Sink& text) {
    outline.write_all_but_threads(text);
    text.write(R"(,"shared":)" + tables + R"(,"threads":)" + threads + "}");
  });
  slabs.write(out);
}

std::vector<std::string> left_out_of_jslb(const Profile& profile) {
  const auto has_tiers = [](const StackTable& table) {
    return std::ranges::any_of(table.frames, [](const FrameRow& frame) {
      return frame.implementation && (frame.subcategory == no_index || frame.subcategory == 0);
    });
  };
  if (std::ranges::any_of(profile.stack_tables, has_tiers)) {
    return {"the JIT tiers of its frames are left out; the format processed keeps them"};
  }
  return {};
}

}  // namespace symbolicate
