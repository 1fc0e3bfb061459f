#include "formats/profiles/processed/thread_writer.h"

#include <cmath>

#include "base/text.h"
#include "formats/profiles/processed/column_writer.h"
#include "formats/profiles/processed/func_table.h"
#include "formats/profiles/processed/metric_columns.h"

namespace symbolicate::processed {
namespace {

/// A thread's references to stacks, as the table that is written with it numbers them.
struct OwnStacks {
  StackCopier* copier;  ///< Null if that is the table which they refer to.

  StackIndex operator()(StackIndex stack) const {
    return copier != nullptr ? (*copier)(stack) : stack;
  }
};

void write_samples(const Samples& samples, const MetricWriter& metrics, OwnStacks own,
                   bool has_cpu_unit, Sink& out) {
  TableWriter table(out, "samples", samples.size());
  table.member("weightType", metrics.weight_type())
      .column<cell::row>("stack", samples.stack, own)
      .column<cell::time>("time", samples.time);
  metrics.write_columns(table, out);
  const auto has_values = [](const std::vector<double>& column) {
    return !std::ranges::all_of(column, [](double value) { return std::isnan(value); });
  };
  if (has_values(samples.event_delay)) {
    table.column<cell::time>(samples.delay_is_responsiveness ? "responsiveness" : "eventDelay",
                             samples.event_delay);
  }
  if (has_cpu_unit && has_values(samples.cpu_delta)) {
    table.column<cell::number>("threadCPUDelta", samples.cpu_delta);
  }
  table.end();
}

void write_payload(const Thread& thread, const Marker& marker, OwnStacks own, Sink& out) {
  if (!marker.cause) {
    cell::raw(out, marker.data);
    return;
  }
  const std::string_view fields =
      marker.data.size() < 2 ? "" : trim(marker.data.substr(1, marker.data.size() - 2));
  const MarkerCause& cause = thread.causes[marker.cause];
  out.put('{');
  out.write(fields);
  out.write(fields.empty() ? R"("cause":{"stack":)" : R"(,"cause":{"stack":)");
  cell::row(out, own(cause.stack));
  if (!std::isnan(cause.time)) {
    out.write(R"(,"time":)");
    cell::time(out, cause.time);
  }
  if (!cause.tid.empty()) {
    out.write(R"(,"tid":)");
    out.write(cause.tid);
  }
  out.write("}}");
}

void write_markers(const Thread& thread, OwnStacks own, Sink& out) {
  const auto& markers = thread.markers;
  TableWriter(out, "markers", markers.size())
      .column<cell::row>("name", markers, &Marker::name)
      .column<cell::time>("startTime", markers, &Marker::start)
      .column<cell::time>("endTime", markers, &Marker::end)
      .column<cell::integer>("phase", markers,
                             [](const Marker& m) { return static_cast<unsigned>(m.phase); })
      .column<cell::row>("category", markers, &Marker::category)
      .column("data", markers,
              [&](const Marker& marker) { write_payload(thread, marker, own, out); })
      .end();
}

void write_allocations(const std::vector<Allocation>& rows, bool are_js, OwnStacks own, Sink& out) {
  if (rows.empty()) {
    return;
  }
  TableWriter table(out, are_js ? "jsAllocations" : "nativeAllocations", rows.size());
  table.member("weightType", R"("bytes")")
      .column<cell::time>("time", rows, &Allocation::time)
      .column<cell::number>("weight", rows, &Allocation::bytes)
      .column<cell::row>("stack", rows, [&](const Allocation& row) { return own(row.stack); });
  if (are_js) {
    table.column<cell::raw>("className", rows, &Allocation::class_name)
        .column<cell::raw>("typeName", rows, &Allocation::type_name)
        .column<cell::raw>("coarseType", rows, &Allocation::coarse_type)
        .column<cell::raw>("inNursery", rows, &Allocation::in_nursery);
  } else if (!rows.front().memory_address.empty()) {
    table.column<cell::raw>("memoryAddress", rows, &Allocation::memory_address)
        .column<cell::raw>("threadId", rows, &Allocation::thread_id);
  }
  table.end();
}

void write_stacks(const StackTable& table, CategoryIndex default_category, Sink& out) {
  struct Categories {
    CategoryIndex category;
    Index subcategory;
  };
  IndexedVector<StackIndex, Categories> inherited;
  inherited.reserve(table.stacks.size());
  for (const StackRow& row : table.stacks) {
    const FrameRow& frame = table.frames[row.frame];
    if (frame.category) {
      inherited.push_back({frame.category, frame.subcategory == no_index ? 0 : frame.subcategory});
    } else {
      inherited.push_back(!row.prefix ? Categories{default_category, 0} : inherited[row.prefix]);
    }
  }
  TableWriter(out, "stackTable", table.stacks.size())
      .column<cell::row>("prefix", table.stacks, &StackRow::prefix)
      .column<cell::row>("frame", table.stacks, &StackRow::frame)
      .column<cell::row>("category", inherited, &Categories::category)
      .column<cell::integer>("subcategory", inherited, &Categories::subcategory)
      .end();
}

void write_frames(const StackTable& table, const FuncTable& funcs, ThreadStrings& strings,
                  Sink& out) {
  const auto& frames = table.frames;
  TableWriter(out, "frameTable", frames.size())
      .column<cell::signed_index>("address", frames,
                                  [](const FrameRow& row) { return row.address.value(); })
      .column<cell::integer>("inlineDepth", frames, &FrameRow::inline_depth)
      .column<cell::integer>("func", funcs.func_of_frame)
      .column<cell::row>("nativeSymbol", frames, &FrameRow::symbol)
      .column<cell::null_if_zero>("line", frames, &FrameRow::line)
      .column<cell::null_if_zero>("column", frames, &FrameRow::column)
      .column<cell::row>("category", frames, &FrameRow::category)
      .column<cell::index>("subcategory", frames, &FrameRow::subcategory)
      .column<cell::integer>("innerWindowID", frames, &FrameRow::inner_window_id)
      .column<cell::index>("implementation", frames,
                           [&](const FrameRow& row) { return strings.of(row.implementation); })
      .end();
  TableWriter(out, "nativeSymbols", table.symbols.size())
      .column<cell::integer>("libIndex", table.symbols,
                             [](const NativeSymbol& row) { return row.start.library().row(); })
      .column<cell::integer>("address", table.symbols,
                             [](const NativeSymbol& row) { return row.start.value(); })
      .column<cell::integer>("name", table.symbols,
                             [&](const NativeSymbol& row) { return strings.of(row.name); })
      .column<cell::null_if_zero>("functionSize", table.symbols, &NativeSymbol::size)
      .end();
}

void write_funcs(const FuncTable& table, Sink& out) {
  TableWriter(out, "funcTable", table.funcs.size())
      .column<cell::integer>("name", table.funcs, &Func::name)
      .column<cell::boolean>("isJS", table.funcs, &Func::is_js)
      .column<cell::boolean>("relevantForJS", table.funcs, &Func::relevant_for_js)
      .column<cell::signed_index>("resource", table.funcs, &Func::resource)
      .column<cell::index>("fileName", table.funcs, &Func::file)
      .column<cell::null_if_zero>("lineNumber", table.funcs, &Func::line)
      .column<cell::null_if_zero>("columnNumber", table.funcs, &Func::column)
      .end();
  TableWriter(out, "resourceTable", table.resources.size())
      .column<cell::integer>("type", table.resources,
                             [](const Resource& r) { return static_cast<unsigned>(r.type); })
      .column<cell::integer>("name", table.resources, &Resource::name)
      .column<cell::index>("lib", table.resources, &Resource::library)
      .column<cell::index>("host", table.resources, &Resource::host)
      .end();
}

}  // namespace

ThreadWriter::ThreadWriter(const Profile& profile, std::string_view shown_metric)
    : profile_(profile), shown_metric_(shown_metric), strings_(profile.functions) {
  const auto users = threads_by_stack_table(profile);
  for (const StackTableIndex table : users.indices()) {
    if (users[table].size() > 1) {
      copiers_.try_emplace(table, profile.stack_tables[table], own_part_);
    }
  }
}

void ThreadWriter::write_tables(const Thread& thread, Sink& out) {
  const auto shared = copiers_.find(thread.stack_table);
  const OwnStacks own{shared == copiers_.end() ? nullptr : &shared->second};
  write_samples(thread.samples, {profile_, thread.samples, shown_metric_}, own,
                !profile_.meta.cpu_delta_unit.empty(), out);
  write_markers(thread, own, out);
  write_allocations(thread.js_allocations, true, own, out);
  write_allocations(thread.native_allocations, false, own, out);

  const StackTable& table = own.copier != nullptr ? own_part_.table : profile_.stacks_of(thread);
  write_stacks(table, default_category(profile_.meta), out);
  strings_.start(thread);
  const FuncTable funcs(profile_, table, strings_);
  write_frames(table, funcs, strings_, out);
  write_funcs(funcs, out);
  const char* separator = "";
  out.write(R"(,"stringArray":[)");
  for (const std::string_view text : strings_.all()) {
    out.write(std::exchange(separator, ","));
    json::emit_string(out, text);
  }
  out.put(']');
  if (own.copier != nullptr) {
    own.copier->clear();
    own_part_ = {};
  }
}

}  // namespace symbolicate::processed
