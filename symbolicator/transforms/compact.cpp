#include "symbolicator/transforms/compact.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/json/document.h"

namespace symbolicate {
namespace {

/// The time that each marker is about. The two halves of one event share theirs, so that a cut
/// keeps both or neither, and a screenshot lasts until the next one.
std::vector<Span> marker_spans(const Thread& thread) {
  std::vector<Span> spans;
  std::map<Index, std::vector<std::size_t>> open;
  std::map<std::string_view, std::size_t> requests;
  std::map<std::string_view, std::size_t> screenshots;
  const auto join_last_with = [&](std::size_t first) {
    spans[first] = spans.back() = {spans[first].start, spans.back().end};
  };
  for (const Marker& marker : thread.markers) {
    const std::size_t row = spans.size();
    const std::string_view name = thread.strings.or_empty(marker.name);
    const json::Value payload(marker.data);
    if (marker.phase == MarkerPhase::start) {
      spans.push_back({marker.start, forever});
      open[marker.name].push_back(row);
    } else if (marker.phase == MarkerPhase::end) {
      spans.push_back({-forever, marker.end});
      if (auto& starts = open[marker.name]; !starts.empty()) {
        join_last_with(starts.back());
        starts.pop_back();
      }
    } else if (name == "CompositorScreenshot") {
      spans.push_back({marker.start, forever});
      const auto [last, is_first] = screenshots.try_emplace(payload["windowID"].raw(), row);
      if (!is_first) {
        spans[std::exchange(last->second, row)].end = marker.start;
      }
    } else {
      spans.push_back({marker.start, std::fmax(marker.start, marker.end)});
      if (name.starts_with("Load ") && payload["type"].text() == "Network") {
        if (payload["status"].text() == "STATUS_START") {
          requests[payload["id"].raw()] = row;
        } else if (const auto start = requests.extract(payload["id"].raw())) {
          join_last_with(start.mapped());
        }
      }
    }
  }
  return spans;
}

/// The index of the first of `items` that is `same` as `item`, which is added if there is none.
template <typename Item, typename Same>
Index place_of(const Item& item, std::vector<Item>& items, Same same) {
  const auto index = static_cast<Index>(std::ranges::find_if(items, same) - items.begin());
  if (index == items.size()) {
    items.push_back(item);
  }
  return index;
}

/// Adds to a column that stays empty until some row has a value.
void append_optional(std::vector<double>& column, std::size_t row, bool has_value, double value,
                     double absent) {
  if (has_value || !column.empty()) {
    column.resize(row, absent);
    column.push_back(has_value ? value : absent);
  }
}

}  // namespace

class CompactCopier::ThreadCopy {
 public:
  ThreadCopy(CompactCopier& copier, const Thread& from, ThreadBuilder& to)
      : copier_(copier),
        from_(from),
        builder_(to),
        to_(to.thread),
        stacks_(from.stacks.size(), no_index),
        frames_(from.frames.size(), no_index),
        symbols_(from.symbols.size(), no_index) {}

  void samples(const TimeSet& times) {
    const Samples& from = from_.samples;
    const auto row_at = [&](double time) {
      return static_cast<std::size_t>(std::ranges::lower_bound(from.time, time) -
                                      from.time.begin());
    };
    std::size_t uncut = 0;
    for (const Span span : times.spans()) {
      for (std::size_t row = row_at(span.start), end = row_at(span.end); row < end; ++row) {
        sample(row, row == uncut);
        uncut = row + 1;
      }
    }
  }

  void markers(const TimeSet& times) {
    const std::vector<Span> spans = marker_spans(from_);
    for (std::size_t row = 0; row < spans.size(); ++row) {
      if (times.overlaps(spans[row])) {
        to_.markers.push_back(marker(from_.markers[row]));
      }
    }
  }

  void allocations(std::vector<Allocation> Thread::* table, const TimeSet& times) {
    for (Allocation row : from_.*table) {
      if (times.contains(row.time)) {
        row.time += copier_.time_shift_;
        row.stack = stack(row.stack);
        for (auto* text : {&row.class_name, &row.type_name, &row.coarse_type, &row.in_nursery,
                           &row.memory_address, &row.thread_id}) {
          *text = keep(*text);
        }
        (to_.*table).push_back(row);
      }
    }
  }

 private:
  void sample(std::size_t row, bool follows_its_predecessor) {
    const Samples& from = from_.samples;
    Samples& to = to_.samples;
    const auto copy = [&](std::vector<double> Samples::* column, double absent, bool valid = true) {
      const bool has_column = !(from.*column).empty();
      append_optional(to.*column, to.size(), has_column,
                      has_column && valid ? (from.*column)[row] : absent, absent);
    };
    copy(&Samples::weight, 1);
    copy(&Samples::event_delay, no_value);
    copy(&Samples::cpu_delta, no_value, follows_its_predecessor);
    to.time.push_back(from.time[row] + copier_.time_shift_);
    to.stack.push_back(stack(from.stack[row]));
  }

  Marker marker(Marker row) {
    row.start += copier_.time_shift_;
    row.end += copier_.time_shift_;
    row.name = string(row.name);
    row.category = copier_.category_places_[row.category].index;
    if (!row.data.empty()) {
      row.data = keep(copier_.payloads_.move(row.data, from_.strings, to_.strings));
    }
    if (row.cause != no_index) {
      const MarkerCause& cause = from_.causes[row.cause];
      row.cause = static_cast<Index>(to_.causes.size());
      to_.causes.push_back({stack(cause.stack), cause.time + copier_.time_shift_, keep(cause.tid)});
    }
    return row;
  }

  Index stack(Index row) {
    for (; row != no_index && stacks_[row] == no_index; row = from_.stacks[row].prefix) {
      uncopied_.push_back(row);
    }
    Index copy = row == no_index ? no_index : stacks_[row];
    for (; !uncopied_.empty(); uncopied_.pop_back()) {
      copy = builder_.stack(copy, frame(from_.stacks[uncopied_.back()].frame));
      stacks_[uncopied_.back()] = copy;
    }
    return copy;
  }

  Index frame(Index index) {
    if (frames_[index] == no_index) {
      FrameRow row = from_.frames[index];
      for (Index* text : {&row.name, &row.file, &row.module_name, &row.implementation}) {
        *text = string(*text);
      }
      row.library = library(row.library);
      row.symbol = symbol(row.symbol);
      if (row.category != no_index) {
        const auto& [category, subcategories] = copier_.category_places_[row.category];
        row.category = category;
        row.subcategory =
            row.subcategory < subcategories.size() ? subcategories[row.subcategory] : no_index;
      }
      frames_[index] = builder_.frame(row);
    }
    return frames_[index];
  }

  Index symbol(Index index) {
    if (index != no_index && symbols_[index] == no_index) {
      const NativeSymbol& row = from_.symbols[index];
      symbols_[index] = static_cast<Index>(to_.symbols.size());
      to_.symbols.push_back({library(row.library), string(row.name), row.address, row.size});
    }
    return index == no_index ? no_index : symbols_[index];
  }

  Index library(Index index) {
    auto& places = copier_.library_places_;
    if (index != no_index && places[index] == no_index) {
      places[index] = copier_.libraries_.add(copier_.from_.libraries[index]);
    }
    return index == no_index ? no_index : places[index];
  }

  Index string(Index index) {
    return index == no_index ? no_index : to_.strings.intern(from_.strings[index]);
  }

  std::string_view keep(std::string_view text) {
    return text.empty() ? std::string_view{} : to_.payloads.keep(text);
  }

  CompactCopier& copier_;
  const Thread& from_;
  ThreadBuilder& builder_;
  Thread& to_;
  std::vector<Index> stacks_, frames_, symbols_;  ///< Where each row went, once it has.
  std::vector<Index> uncopied_;
};

CompactCopier::CompactCopier(const Profile& from, Meta& meta, LibraryList& libraries,
                             double time_shift)
    : from_(from),
      libraries_(libraries),
      time_shift_(time_shift),
      payloads_(from.meta, time_shift),
      library_places_(from.libraries.size(), no_index) {
  for (const Category& category : from.meta.categories) {
    const Index index = place_of(category, meta.categories,
                                 [&](const Category& it) { return it.name == category.name; });
    CategoryPlace& place = category_places_.emplace_back(CategoryPlace{index, {}});
    for (const std::string& name : category.subcategories) {
      place.subcategories.push_back(place_of(name, meta.categories[index].subcategories,
                                             [&](const std::string& it) { return it == name; }));
    }
  }
}

void CompactCopier::copy(const Thread& from, const TimeSet& times, ThreadBuilder& to) {
  ThreadCopy copy(*this, from, to);
  copy.samples(times);
  copy.markers(times);
  copy.allocations(&Thread::js_allocations, times);
  copy.allocations(&Thread::native_allocations, times);
}

Thread empty_copy(const Thread& thread) {
  return {.name = thread.name,
          .tid = thread.tid,
          .process = thread.process,
          .is_main = thread.is_main,
          .register_time = thread.register_time,
          .unregister_time = thread.unregister_time,
          .extra = thread.extra,
          .samples = {.weight_type = thread.samples.weight_type,
                      .delay_is_responsiveness = thread.samples.delay_is_responsiveness}};
}

}  // namespace symbolicate
