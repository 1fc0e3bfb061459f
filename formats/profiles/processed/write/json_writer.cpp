#include <map>

#include "formats/profiles/processed/versions.h"
#include "formats/profiles/processed/write/column_writer.h"
#include "formats/profiles/processed/write/event_writer.h"
#include "formats/profiles/processed/write/func_table.h"
#include "formats/profiles/processed/write/outline_writer.h"
#include "formats/profiles/processed/write/writer.h"
#include "model/copier.h"

namespace symbolicate {
namespace processed {
namespace {

/// Numbers the names that were recorded before those that symbols gave, as every release has, so
/// that the outputs of two releases compare byte for byte.
void number_names(const FunctionTable& functions, const StackTable& table, StringArray& strings) {
  for (const FrameRow& frame : table.frames) {
    if (frame.function && !frame.symbol) {
      strings.of(frame.file);
      strings.of(functions[frame.function].name);
      strings.of(functions[frame.function].module_name);
    }
  }
  for (const FrameRow& frame : table.frames) {
    strings.of(frame.function ? functions[frame.function].name : NameIndex());
    strings.of(frame.file);
  }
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

void write_frames(const StackTable& table, FuncTable& funcs, StringArray& strings, Sink& out) {
  const auto& frames = table.frames;
  TableWriter(out, "frameTable", frames.size())
      .column<cell::signed_index>("address", frames,
                                  [](const FrameRow& row) { return row.address.value(); })
      .column<cell::integer>("inlineDepth", frames, &FrameRow::inline_depth)
      .column<cell::integer>("func", frames,
                             [&](const FrameRow& row) { return funcs.func_of(row); })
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

/// Writes the tables of threads. In this version each has its own, so a thread that shares a stack
/// table is given its part of that while it is written.
class ThreadWriter final : private EventNumbering {
 public:
  ThreadWriter(const Profile& profile, std::string_view shown_metric)
      : profile_(profile), shown_metric_(shown_metric), strings_(profile.functions) {
    const auto users = threads_by_stack_table(profile);
    for (const StackTableIndex table : users.indices()) {
      if (users[table].size() > 1) {
        copiers_.try_emplace(table, profile.stack_tables[table], own_part_);
      }
    }
  }

  void write_tables(const Thread& thread, Sink& out) {
    const auto shared = copiers_.find(thread.stack_table);
    copier_ = shared == copiers_.end() ? nullptr : &shared->second;
    write_events(profile_, thread, {stable_version, shown_metric_}, *this, out);

    const StackTable& table = copier_ != nullptr ? own_part_.table : profile_.stacks_of(thread);
    write_stacks(table, default_category(profile_.meta), out);
    strings_.start(thread);
    number_names(profile_.functions, table, strings_);
    FuncTable funcs(profile_, strings_, stable_version);
    funcs.reserve(table.frames.size());
    write_frames(table, funcs, strings_, out);
    write_funcs(funcs, out);
    out.write(R"(,"stringArray":)");
    strings_.write(out);
    if (copier_ != nullptr) {
      copier_->clear();
      own_part_ = {};
    }
  }

 private:
  Index stack(StackIndex own) override {
    return (copier_ != nullptr ? (*copier_)(own) : own).row();
  }
  Index string(MarkerStringIndex own) override { return own.row(); }
  std::string_view payload(const Marker& marker) override { return marker.data; }

  const Profile& profile_;
  std::string_view shown_metric_;
  StringArray strings_;
  StackTableBuilder own_part_;
  std::map<StackTableIndex, StackCopier> copiers_;  ///< Of the tables that are shared.
  StackCopier* copier_ = nullptr;  ///< Of the thread at hand, if it shares its table.
};

}  // namespace
}  // namespace processed

void write_processed(const Profile& profile, const WriteContext& context, Sink& out) {
  const processed::OutlineWriter outline(profile, processed::stable_version);
  processed::ThreadWriter threads(profile, context.metric);
  outline.write_all_but_threads(out);
  out.write(R"(,"threads":)");
  outline.write_threads(out, [&](const Thread& thread) { threads.write_tables(thread, out); });
  out.write("}\n");
}

std::vector<std::string> left_out_of_processed(const Profile& profile) {
  const auto has_more_than_a_url = [&](const FrameRow& frame) {
    return frame.original_location || frame.function_original_location ||
           (frame.source && (profile.sources[frame.source].content ||
                             !profile.sources[frame.source].source_map_url.empty()));
  };
  for (const StackTable& table : profile.stack_tables) {
    if (std::ranges::any_of(table.frames, has_more_than_a_url)) {
      return {"the source maps and texts of its scripts are left out; the format jslb keeps them"};
    }
  }
  return {};
}

}  // namespace symbolicate
