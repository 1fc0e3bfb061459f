#include "symbolicate/profile_view.h"

#include <algorithm>

#include "formats/profiles/gecko/payload_mover.h"
#include "model/function_key.h"
#include "model/weigher.h"
#include "symbolicator/analyses/digest.h"

namespace symbolicate {
namespace {

ProfileView::FrameKind viewed_kind(const Profile& profile, const FrameRow& frame, NameKind kind) {
  using Kind = ProfileView::FrameKind;
  if (kind == NameKind::address || is_bare_address(profile, frame)) {
    return Kind::address;
  }
  if (kind == NameKind::javascript) {
    return Kind::javascript;
  }
  return kind == NameKind::native ? Kind::native : Kind::label;
}

ProfileView::Frame viewed_frame(const Profile& profile, const FrameRow& frame) {
  FunctionKey key = key_of(profile, frame);
  return {.function = std::move(key.name),
          .library = std::move(key.library),
          .file = source_file_of(profile, frame),
          .line = frame.line,
          .address = frame.address.as_relative(),
          .kind = viewed_kind(profile, frame, key.kind),
          .inlined = frame.inline_depth > 0};
}

/// Copies the stacks that are asked for, of one of a profile's tables, into a view.
class ViewedStacks {
 public:
  ViewedStacks(const Profile& profile, const StackTable& table, ProfileView& view)
      : profile_(profile),
        table_(table),
        view_(view),
        frames_(table.frames.size(), no_index),
        stacks_(table.stacks.size(), no_index) {}

  std::uint32_t row_of(StackIndex stack) {
    for (; stack && stacks_[stack] == no_index; stack = table_.stacks[stack].prefix) {
      missing_.push_back(stack);
    }
    std::uint32_t row = stack ? stacks_[stack] : ProfileView::no_stack;
    for (; !missing_.empty(); missing_.pop_back()) {
      view_.stacks.push_back({row, row_of(table_.stacks[missing_.back()].frame)});
      row = stacks_[missing_.back()] = static_cast<Index>(view_.stacks.size() - 1);
    }
    return row;
  }

 private:
  std::uint32_t row_of(FrameIndex frame) {
    if (frames_[frame] == no_index) {
      frames_[frame] = static_cast<Index>(view_.frames.size());
      view_.frames.push_back(viewed_frame(profile_, table_.frames[frame]));
    }
    return frames_[frame];
  }

  const Profile& profile_;
  const StackTable& table_;
  ProfileView& view_;
  IndexedVector<FrameIndex, Index> frames_;
  IndexedVector<StackIndex, Index> stacks_;
  std::vector<StackIndex> missing_;
};

/// All but the values of its samples.
ProfileView::Thread viewed_thread(const Profile& profile, const Thread& thread,
                                  ViewedStacks& stacks, gecko::PayloadMover& payloads) {
  const Process& process = profile.processes[thread.process];
  ProfileView::Thread viewed{thread.name, thread.tid, std::string(process_label(process)),
                             process.pid, thread.samples.time};
  if (!profile.meta.has_times) {
    std::ranges::fill(viewed.times, no_value);
  }
  viewed.stacks.reserve(thread.samples.size());
  for (const StackIndex stack : thread.samples.stack) {
    viewed.stacks.push_back(stacks.row_of(stack));
  }
  viewed.markers.reserve(thread.markers.size());
  for (const Marker& marker : thread.markers) {
    viewed.markers.push_back(
        {.name = std::string(thread.marker_strings[marker.name]),
         .category = profile.meta.categories[marker.category].name,
         .phase = static_cast<ProfileView::Phase>(marker.phase),
         .start = marker.start,
         .end = marker.end,
         .stack = stacks.row_of(marker.cause ? thread.causes[marker.cause].stack : StackIndex()),
         .data = std::string(
             marker.data.empty() ? "" : payloads.spell_out(marker.data, thread.marker_strings))});
  }
  return viewed;
}

/// A `Weigher` sums by stack, so each sample gets a stack of its own, which spoils the profile.
void add_sample_values(Profile& profile, ProfileView& view) {
  for (Thread& thread : profile.threads) {
    for (std::size_t row = 0; row < thread.samples.size(); ++row) {
      thread.samples.stack[row] = StackIndex(row);
    }
    // These are no samples, and so their metrics are not the view's.
    thread.js_allocations.clear();
    thread.native_allocations.clear();
  }
  std::vector<Metric> metrics = metrics_of(profile);
  const auto usual = find_metric(profile, "");
  std::ranges::stable_partition(metrics, [&](const Metric& metric) { return metric == usual; });
  for (const Metric& metric : metrics) {
    view.metrics.push_back({metric.name, metric.unit});
    Weigher weigher(profile, metric.name);
    for (const ThreadIndex index : profile.threads.indices()) {
      const Thread& thread = profile.threads[index];
      auto& column = view.threads[index.row()].values.emplace_back(thread.samples.size());
      for (const auto& [sample, value] : weigher.self_weights(thread)) {
        column[sample.row()] = value;
      }
    }
  }
}

ProfileView view_of(Item& item) {
  Profile& profile = item.profile;
  ProfileView view{.report = item.report, .start_time = profile.meta.start_time};
  std::vector<ViewedStacks> tables;
  tables.reserve(profile.stack_tables.size());
  for (const StackTable& table : profile.stack_tables) {
    tables.emplace_back(profile, table, view);
  }
  gecko::PayloadMover payloads(profile.meta);
  for (const Thread& thread : profile.threads) {
    view.threads.push_back(
        viewed_thread(profile, thread, tables[thread.stack_table.row()], payloads));
  }
  add_sample_values(profile, view);
  return view;
}

}  // namespace

Report read_profiles(const Symbolicator& symbolicator, const ReadJob& job,
                     const std::function<void(ProfileView)>& take) {
  Session session(symbolicator);
  const Batch batch = open_inputs(session, job.inputs);
  return digest_batch(session, batch, {.selection = job.selection}, view_of,
                      [&](std::size_t, ProfileView view) { take(std::move(view)); });
}

}  // namespace symbolicate
