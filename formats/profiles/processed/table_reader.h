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

/// What all threads of a profile share.
struct Surroundings {
  const Meta& meta;
  unsigned version = 0;
  bool has_category_list = true;
  /// From version 56, the strings; from 60, the other tables too.
  const Thread* shared = nullptr;
  std::vector<Index> source_files{};  ///< The shared string of each row of `sources`.
  /// By marker type, the fields that are indices of shared strings.
  std::map<std::string, std::vector<std::string>, std::less<>> string_fields{};
  gecko::DocShellIds doc_shells{};
};

/// Where the strings that a table refers to go.
struct StringMap {
  const StringTable& from;
  StringTable& to;

  [[nodiscard]] Index operator()(Index string) const {
    return string == no_index || &from == &to ? string : to.intern(from[string]);
  }
};

/// Appends a `stringArray`, keeping its numbering.
void read_strings(json::Value array, StringTable& strings);

/// Reads the stacks, frames, functions and symbols of `owner`. `libraries` maps its library
/// numbers to the profile's.
void read_stack_tables(json::Value owner, std::span<const Index> libraries,
                       const Surroundings& around, const StringMap& strings, Thread& thread);

/// Reads a thread's samples, markers and allocations, which refer to `stack_count` stacks.
void read_events(json::Value source, std::size_t stack_count, const Surroundings& around,
                 const StringMap& strings, Thread& thread);

/// Before version 38 return addresses were stored as they are. Moves them one byte back, which
/// splits the frames and stacks that are both where a sample ended and where a call returns to.
void nudge_return_addresses(Thread& thread);

}  // namespace symbolicate::processed
