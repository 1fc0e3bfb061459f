#include "formats/profiles/gecko/markers.h"
#include "formats/profiles/gecko/thread_reader.h"

namespace symbolicate::gecko {
namespace {

class ObjectThreadReader {
 public:
  ObjectThreadReader(const ThreadContext& context, std::vector<AddressSite>* sites)
      : context_(context),
        sites_(sites),
        markers_{thread_, context.version, context.shift, context.doc_shells,
                 [this](const Backtrace& backtrace) { return read_cause(backtrace.samples); }} {}

  LoneThread read(json::Value samples, json::Value markers) && {
    Samples& columns = thread_.samples;
    for (const json::Value sample : samples.elements()) {
      if (!sample.is_object() || sample.is_cut()) {  // Cleopatra saves null for a hidden one.
        continue;
      }
      const json::Value facts = sample["extraInfo"] ? sample["extraInfo"] : sample;
      const double time = facts["time"].number().value_or(no_value);
      columns.add(read_stack(sample, Role::leaf), time + context_.shift);
      columns.event_delay.push_back(facts["responsiveness"].number().value_or(no_value));
      read_markers(facts["marker"], time);
    }
    columns.delay_is_responsiveness = true;
    read_markers(markers, no_value);
    return {std::move(thread_), std::move(builder_.table), std::move(functions_)};
  }

 private:
  FrameIndex read_frame(json::Value frame, Role role) {
    const json::Value location = frame.is_object() ? frame["location"] : frame;
    FrameRow row = context_.locations.frame(location.text(), role, functions_);
    row.line = static_cast<std::uint32_t>(frame["line"].unsigned_integer().value_or(row.line));
    if (const auto flags = frame["category"].unsigned_integer();
        flags && !context_.has_category_list) {
      row.category = category_of_flags(static_cast<std::uint32_t>(*flags));
      row.subcategory = 0;
    }
    if (sites_ != nullptr && row.address) {
      sites_->push_back({location.raw(), row.address});
    }
    return builder_.frame(row);
  }

  StackIndex read_stack(json::Value sample, Role innermost) {
    std::vector<json::Value> frames = sample["frames"].elements();
    if (const json::Value root = sample["name"]) {
      frames.insert(frames.begin(), root);
    }
    StackIndex stack;
    for (const json::Value& frame : frames) {
      stack = builder_.stack(
          stack, read_frame(frame, &frame == &frames.back() ? innermost : Role::caller));
    }
    return stack;
  }

  MarkerCause read_cause(json::Value samples) {
    const auto list = samples.elements();
    return list.empty() ? MarkerCause{}
                        : MarkerCause{read_stack(list.front(), Role::caller),
                                      list.front()["time"].number().value_or(no_value)};
  }

  void read_markers(json::Value markers, double sample_time) {
    for (const json::Value marker : markers.elements()) {
      if (marker.is_cut()) {
        continue;
      }
      Payload payload;
      if (const json::Value data = marker["data"]) {
        json::Cursor cursor = data.cursor();
        payload.read(cursor);
      }
      const std::string name = (marker.is_object() ? marker["name"] : marker).text();
      markers_.add_unphased({.name = thread_.marker_strings.intern(name),
                             .category = default_category(context_.meta)},
                            marker["time"].number().value_or(sample_time), payload);
    }
  }

  const ThreadContext& context_;
  std::vector<AddressSite>* sites_;
  Thread thread_;
  StackTableBuilder builder_;
  FunctionTable functions_;
  MarkerConverter markers_;
};

}  // namespace

LoneThread read_object_thread(json::Value samples, json::Value markers,
                              const ThreadContext& context, std::vector<AddressSite>* sites) {
  return ObjectThreadReader(context, sites).read(samples, markers);
}

}  // namespace symbolicate::gecko
