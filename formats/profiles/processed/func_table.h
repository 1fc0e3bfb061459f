#pragma once

#include <vector>

#include "formats/profiles/processed/thread_strings.h"

namespace symbolicate::processed {

enum class ResourceType : std::uint8_t { library = 1, web_host = 3, url = 5 };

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

  bool operator==(const Func&) const = default;
};

/// The functions and resources that the processed format factors out of a thread's frames.
struct FuncTable {
  FuncTable(const Profile& profile, const StackTable& table, ThreadStrings& strings);

  std::vector<Resource> resources;
  std::vector<Func> funcs;
  std::vector<Index> func_of_frame;
};

}  // namespace symbolicate::processed
