#pragma once

#include <map>
#include <span>
#include <string>

#include "base/json/document.h"
#include "formats/profiles/gecko/meta.h"
#include "model/profile.h"

// Reads the tables of a processed profile. They are told apart by their columns, and by the version
// only where a column changed its meaning.
namespace symbolicate::processed {

/// A `stringArray`. Markers refer to it as it is numbered; functions take their names from it.
using SourceStrings = MarkerStrings;

/// What all threads of a profile share.
struct Surroundings {
  const Meta& meta;
  const IndexedVector<LibraryIndex, Library>& libraries;
  unsigned version = 0;
  bool has_category_list = true;
  std::size_t label_sets = 0;
  const SourceStrings* shared_strings = nullptr;  ///< From version 56.
  std::vector<Index> source_files{};              ///< The shared string of each row of `sources`.
  std::size_t original_locations = 0;
  /// By marker type, the fields that are indices of shared strings.
  std::map<std::string, std::vector<std::string>, std::less<>> string_fields{};
  gecko::DocShellIds doc_shells{};
};

/// Appends a `stringArray`, keeping its numbering.
void read_strings(json::Value array, SourceStrings& strings);

/// Reads `sources` and `sourceLocationTable`, keeping their numbering.
void read_sources(json::Value shared, Surroundings& around, Profile& profile);

/// Reads the stacks, frames, functions and symbols of `owner`. `libraries` maps its library
/// numbers to the profile's.
[[nodiscard]] StackTable read_stack_table(json::Value owner,
                                          std::span<const LibraryIndex> libraries,
                                          const Surroundings& around, const SourceStrings& strings,
                                          FunctionTable& functions);

/// Reads a thread's samples, markers and allocations, which refer to `stack_count` stacks.
void read_events(json::Value source, std::size_t stack_count, const Surroundings& around,
                 Thread& thread);

/// Before version 38 return addresses were stored as they are. Moves them one byte back, which
/// splits the frames and stacks that are both where a sample ended and where a call returns to.
void nudge_return_addresses(Thread& thread, StackTable& table);

}  // namespace symbolicate::processed
