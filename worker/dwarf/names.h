#pragma once

#include <string>

#include "worker/dwarf/entries.h"
#include "worker/dwarf/outline.h"

namespace symbolicate::worker {

/// The names of functions. GCC gives no linkage name to a C++ function that is local to its file,
/// so its name is put together from the entries around it, in the demangler's spelling.
class FunctionNames {
 public:
  explicit FunctionNames(const Entries& entries) : entries_(entries) {}

  /// Of a function or an inlined call; perhaps mangled. Empty if it has none.
  [[nodiscard]] std::string of(const Entry& entry);

 private:
  /// What an entry and those that it refers to say.
  struct Described {
    std::string_view linkage_name;
    std::string_view name;
    Entry declaration;
  };

  [[nodiscard]] Described describe(Entry entry) const;
  /// These give "?" for what cannot be known.
  std::string function(const Described& described);
  std::string parameters(const Entry& function, bool with_constness);
  std::string prefix(const Entry& entry);
  std::string record(const Entry& type);
  std::string closure(const Entry& type);
  std::string type_of(const Entry& user, bool is_parameter = false);
  std::size_t count_closures_before(const Entry& type, const Entry& scope);
  [[nodiscard]] std::optional<Entry> call_operator_of(const Entry& type) const;
  bool may_go_on() { return steps_left_ > 0 && --steps_left_ > 0; }

  const Entries& entries_;
  Outline outline_;
  int steps_left_ = 0;  ///< Damaged entries may refer to each other in a circle.
};

}  // namespace symbolicate::worker
