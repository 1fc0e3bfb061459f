#pragma once

#include <map>
#include <vector>

#include "model/library_list.h"
#include "model/profile.h"

// The one place that renumbers a profile's rows. A new index in a row needs one line in copier.cpp.
namespace symbolicate {

/// A profile that parts of others are copied into. It holds each library and set of labels once.
class CopyTarget {
 public:
  explicit CopyTarget(Profile& target) : profile(target) {}

  Profile& profile;
  LibraryList libraries{profile.libraries};
  std::map<LabelSet, LabelSetIndex> label_sets;
};

/// Gives what a whole profile shares, such as its functions, a place in another profile when it is
/// first asked for. None stays none.
class Renumbering {
 public:
  /// `windows` has the ids of the pages that have another id in the target.
  Renumbering(const Profile& from, CopyTarget& to,
              std::map<std::uint64_t, std::uint64_t> windows = {});

  NameIndex operator()(NameIndex name);
  FunctionIndex operator()(FunctionIndex function);
  LibraryIndex operator()(LibraryIndex library);
  MetricIndex operator()(MetricIndex metric);
  LabelSetIndex operator()(LabelSetIndex labels);
  SourceIndex operator()(SourceIndex source);
  OriginalLocationIndex operator()(OriginalLocationIndex location);
  CategoryIndex operator()(CategoryIndex category) const;
  [[nodiscard]] std::uint64_t window(std::uint64_t id) const;
  [[nodiscard]] Index subcategory(CategoryIndex category, Index subcategory) const;

 private:
  struct CategoryPlace {
    CategoryIndex category;
    std::vector<Index> subcategories{};
  };

  const Profile& from_;
  CopyTarget& to_;
  SparseMap<NameIndex, NameIndex> names_;
  SparseMap<FunctionIndex, FunctionIndex> functions_;
  SparseMap<LibraryIndex, LibraryIndex> libraries_;
  SparseMap<LabelSetIndex, LabelSetIndex> label_sets_;
  SparseMap<SourceIndex, SourceIndex> sources_;
  SparseMap<OriginalLocationIndex, OriginalLocationIndex> original_locations_;
  IndexedVector<CategoryIndex, CategoryPlace> categories_;
  std::map<std::uint64_t, std::uint64_t> windows_;
};

/// Copies stacks into another table, with only the frames and symbols that they use.
class StackCopier {
 public:
  /// Whether to look for each stack's equal in the target: only needed if it has several sources.
  enum class Stacks : std::uint8_t { append, intern };

  /// `renumbering` is null if both tables belong to one profile.
  StackCopier(const StackTable& from, StackTableBuilder& to, Stacks stacks = Stacks::append,
              Renumbering* renumbering = nullptr)
      : from_(from), to_(to), mode_(stacks), renumbering_(renumbering) {}

  /// None stays none.
  StackIndex operator()(StackIndex stack);
  /// Forgets what was copied, after the target was emptied.
  void clear();

 private:
  FrameIndex copy(FrameIndex frame);
  NativeSymbolIndex copy(NativeSymbolIndex symbol);

  const StackTable& from_;
  StackTableBuilder& to_;
  Stacks mode_;
  Renumbering* renumbering_;
  SparseMap<StackIndex, StackIndex> stacks_;
  SparseMap<FrameIndex, FrameIndex> frames_;
  SparseMap<NativeSymbolIndex, NativeSymbolIndex> symbols_;
  std::vector<StackIndex> uncopied_;
};

/// Adds the functions that `table` was read with, apart from others', to those of the profile.
void adopt_functions(const FunctionTable& own, StackTable& table, FunctionTable& shared);

/// Leaves in a stack table only what the profile's threads refer to, and each frame once.
void drop_unused_stacks(Profile& profile, StackTableIndex table);

}  // namespace symbolicate
