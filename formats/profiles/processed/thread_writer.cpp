#include "formats/profiles/processed/thread_writer.h"

#include <array>
#include <cmath>

#include "base/text.h"
#include "formats/profiles/processed/column_writer.h"
#include "formats/profiles/processed/func_table.h"

namespace symbolicate::processed {
namespace {

void write_samples(const Samples& samples, bool has_cpu_unit, Sink& out) {
  static constexpr std::array weight_types{R"("samples")", R"("tracing-ms")", R"("bytes")"};
  TableWriter table(out, "samples", samples.size());
  table.member("weightType", weight_types.at(static_cast<std::size_t>(samples.weight_type)))
      .column<cell::index>("stack", samples.stack)
      .column<cell::time>("time", samples.time);
  if (samples.weight.empty()) {
    table.member("weight", "null");
  } else {
    table.column<cell::number>("weight", samples.weight);
  }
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

void write_payload(const Thread& thread, const Marker& marker, Sink& out) {
  if (marker.cause == no_index) {
    cell::raw(out, marker.data);
    return;
  }
  const std::string_view fields =
      marker.data.size() < 2 ? "" : trim(marker.data.substr(1, marker.data.size() - 2));
  const MarkerCause& cause = thread.causes[marker.cause];
  out.put('{');
  out.write(fields);
  out.write(fields.empty() ? R"("cause":{"stack":)" : R"(,"cause":{"stack":)");
  cell::index(out, cause.stack);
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

void write_markers(const Thread& thread, Sink& out) {
  const auto& markers = thread.markers;
  TableWriter(out, "markers", markers.size())
      .column<cell::integer>("name", markers, &Marker::name)
      .column<cell::time>("startTime", markers, &Marker::start)
      .column<cell::time>("endTime", markers, &Marker::end)
      .column<cell::integer>("phase", markers,
                             [](const Marker& m) { return static_cast<unsigned>(m.phase); })
      .column<cell::integer>("category", markers, &Marker::category)
      .column("data", markers, [&](const Marker& marker) { write_payload(thread, marker, out); })
      .end();
}

void write_allocations(const std::vector<Allocation>& rows, bool are_js, Sink& out) {
  if (rows.empty()) {
    return;
  }
  TableWriter table(out, are_js ? "jsAllocations" : "nativeAllocations", rows.size());
  table.member("weightType", R"("bytes")")
      .column<cell::time>("time", rows, &Allocation::time)
      .column<cell::number>("weight", rows, &Allocation::bytes)
      .column<cell::index>("stack", rows, &Allocation::stack);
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

void write_stacks(const Thread& thread, Index default_category, Sink& out) {
  struct Categories {
    Index category;
    Index subcategory;
  };
  std::vector<Categories> inherited;
  inherited.reserve(thread.stacks.size());
  for (const StackRow& row : thread.stacks) {
    const FrameRow& frame = thread.frames[row.frame];
    if (frame.category != no_index) {
      inherited.push_back({frame.category, frame.subcategory == no_index ? 0 : frame.subcategory});
    } else {
      inherited.push_back(row.prefix == no_index ? Categories{default_category, 0}
                                                 : inherited[row.prefix]);
    }
  }
  TableWriter(out, "stackTable", thread.stacks.size())
      .column<cell::index>("prefix", thread.stacks, &StackRow::prefix)
      .column<cell::integer>("frame", thread.stacks, &StackRow::frame)
      .column<cell::integer>("category", inherited, &Categories::category)
      .column<cell::integer>("subcategory", inherited, &Categories::subcategory)
      .end();
}

void write_frames(const Thread& thread, const FuncTable& funcs, Sink& out) {
  const auto& frames = thread.frames;
  TableWriter(out, "frameTable", frames.size())
      .column<cell::signed_index>("address", frames, &FrameRow::address)
      .column<cell::integer>("inlineDepth", frames, &FrameRow::inline_depth)
      .column<cell::integer>("func", funcs.func_of_frame)
      .column<cell::index>("nativeSymbol", frames, &FrameRow::symbol)
      .column<cell::null_if_zero>("line", frames, &FrameRow::line)
      .column<cell::null_if_zero>("column", frames, &FrameRow::column)
      .column<cell::index>("category", frames, &FrameRow::category)
      .column<cell::index>("subcategory", frames, &FrameRow::subcategory)
      .column<cell::integer>("innerWindowID", frames, &FrameRow::inner_window_id)
      .column<cell::index>("implementation", frames, &FrameRow::implementation)
      .end();
  TableWriter(out, "nativeSymbols", thread.symbols.size())
      .column<cell::integer>("libIndex", thread.symbols, &NativeSymbol::library)
      .column<cell::integer>("address", thread.symbols, &NativeSymbol::address)
      .column<cell::integer>("name", thread.symbols, &NativeSymbol::name)
      .column<cell::null_if_zero>("functionSize", thread.symbols, &NativeSymbol::size)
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
  out.write(R"(,"stringArray":[)");
  for (Index index = 0; index < table.strings.size(); ++index) {
    out.write(index == 0 ? "" : ",");
    json::emit_string(out, table.strings[index]);
  }
  out.put(']');
}

}  // namespace

void write_thread_tables(const Profile& profile, const Thread& thread, Sink& out) {
  write_samples(thread.samples, !profile.meta.cpu_delta_unit.empty(), out);
  write_markers(thread, out);
  write_allocations(thread.js_allocations, true, out);
  write_allocations(thread.native_allocations, false, out);
  write_stacks(thread, default_category(profile.meta), out);
  const FuncTable funcs(profile, thread);
  write_frames(thread, funcs, out);
  write_funcs(funcs, out);
}

}  // namespace symbolicate::processed
