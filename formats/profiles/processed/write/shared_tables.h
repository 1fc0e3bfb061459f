#pragma once

#include <string>

#include "base/json/writer.h"
#include "formats/profiles/processed/write/func_table.h"
#include "formats/profiles/processed/write/slabs.h"

namespace symbolicate::processed {

/// The `shared` of the newest version: the stack tables of a profile, one after another, with each
/// frame, function, source and string once.
class SharedTables {
 public:
  explicit SharedTables(const Profile& profile);

  /// The shared row of a table's first stack.
  [[nodiscard]] Index first_stack(StackTableIndex table) const { return first_stacks_[table]; }
  /// Markers add theirs before `write`.
  StringArray strings;

  /// Returns the JSON of `shared`.
  [[nodiscard]] std::string write(Slabs& slabs);

 private:
  struct SharedFrame {
    const FrameRow* row;
    Index func;
    Index symbol;

    bool operator==(const SharedFrame& other) const;
  };
  struct SharedStack {
    Index frame;
    Index prefix_offset;  ///< How many rows back its caller is; 0 at a root.
  };
  struct SharedSource {
    const ScriptSource* script;  ///< Null for a file of which only the name is known.
    Index file;
  };

  void add(const StackTable& table);
  Index source_of(SourceIndex script, Index file);
  Index location_of(OriginalLocationIndex location);
  void write_frames(Slabs& slabs, json::Writer& out);
  void write_funcs(Slabs& slabs, json::Writer& out);
  void write_sources(json::Writer& out);

  const Profile& profile_;
  FuncTable funcs_;
  IndexedVector<StackTableIndex, Index> first_stacks_;
  std::vector<SharedStack> stacks_;
  std::vector<SharedFrame> frames_;
  RowFinder frame_finder_;
  StackTableBuilder symbols_;
  std::vector<SharedSource> sources_;
  RowFinder source_finder_;
  SparseMap<OriginalLocationIndex, Index> locations_;
};

}  // namespace symbolicate::processed
