#pragma once

#include <vector>

#include "formats/profiles/processed/write/string_array.h"

namespace symbolicate::processed {

enum class ResourceType : std::uint8_t { library = 1, add_on = 2, web_host = 3, url = 5 };

/// Where a function's code came from.
struct Resource {
  ResourceType type = ResourceType::library;
  Index name = no_index;
  Index library = no_index;
  Index host = no_index;

  bool operator==(const Resource&) const = default;
};

struct Func {
  Index name = no_index;
  Index file = no_index;
  Index resource = no_index;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  bool is_js = false;
  bool relevant_for_js = false;
  SourceIndex source{};  ///< Only in versions that have a place for it, as is the next.
  OriginalLocationIndex original_location{};

  bool operator==(const Func&) const = default;
};

/// The functions and resources that the processed format factors out of frames.
class FuncTable {
 public:
  FuncTable(const Profile& profile, StringArray& strings, unsigned version);

  /// Makes room for the functions of that many frames.
  void reserve(std::size_t frames) { func_finder_.reserve(frames); }
  /// Adds the frame's function, if that is new.
  Index func_of(const FrameRow& frame);

  std::vector<Resource> resources;
  std::vector<Func> funcs;

 private:
  Index resource_of(const Function& function);
  [[nodiscard]] Resource script_resource(std::string_view url);
  Index add(const Resource& resource);

  const Profile& profile_;
  StringArray& strings_;
  bool has_sources_;
  RowFinder resource_finder_;
  RowFinder func_finder_;
  SparseMap<LibraryIndex, Index> library_resources_;
  SparseMap<NameIndex, Index> script_resources_;
};

}  // namespace symbolicate::processed
