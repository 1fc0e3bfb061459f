#pragma once

#include <vector>

#include "formats/profiles/gecko/location.h"
#include "formats/profiles/gecko/meta.h"

namespace symbolicate::gecko {

/// What a thread takes from its process and its profile.
struct ThreadContext {
  const Meta& meta;
  Locations locations;
  const DocShellIds& doc_shells;
  unsigned version;
  bool has_category_list;  ///< Else a frame's category is a set of flags.
  double shift;            ///< From the process's clock to the profile's.
};

/// A location in the source text that is an address, for the rewriter.
struct AddressSite {
  std::string_view text;
  Address place;
};

/// A thread with tables of its own, so that many can be read at once.
struct LoneThread {
  Thread thread{};
  StackTable stacks{};
  FunctionTable functions{};
};

/// What stands in for a string that a cut has taken.
inline constexpr std::string_view lost_string = "(lost in truncation)";

/// Reads the tables of a thread of version 3 or later.
[[nodiscard]] LoneThread read_table_thread(json::Value thread, const ThreadContext& context);

/// Reads a thread of versions 0 to 2, which have an object for each sample. Where samples have no
/// times, they are NaN.
[[nodiscard]] LoneThread read_object_thread(json::Value samples, json::Value markers,
                                            const ThreadContext& context,
                                            std::vector<AddressSite>* sites);

}  // namespace symbolicate::gecko
