#pragma once

#include <string_view>
#include <vector>

#include "model/profile.h"

namespace symbolicate::processed {

/// The `stringArray` of one thread: its marker strings, whose numbers must hold, and then whatever
/// else it is asked for. It copies no name.
class ThreadStrings {
 public:
  explicit ThreadStrings(const FunctionTable& functions) : names_(functions.names) {}

  /// Begins anew.
  void start(const Thread& thread);
  /// `no_index` for none.
  Index of(NameIndex name);
  Index of(std::string_view text);
  [[nodiscard]] const std::vector<std::string_view>& all() const { return all_; }

 private:
  Index add(std::string_view text);

  const IndexedStrings<NameIndex>& names_;
  const Thread* thread_ = nullptr;
  std::vector<std::string_view> all_;
  SparseMap<NameIndex, Index> of_name_;
  StringTable others_;  ///< Texts that are neither a name nor a marker string.
  std::vector<Index> of_other_;
};

}  // namespace symbolicate::processed
