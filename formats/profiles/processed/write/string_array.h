#pragma once

#include <string_view>
#include <vector>

#include "base/bytes/sink.h"
#include "model/profile.h"

namespace symbolicate::processed {

/// A `stringArray`, which grows by what it is asked for. It copies no name.
class StringArray {
 public:
  explicit StringArray(const FunctionTable& functions) : names_(functions.names) {}

  /// Begins anew, with the marker strings of a thread, whose numbers must hold.
  void start(const Thread& thread);
  /// `no_index` for none.
  Index of(NameIndex name);
  Index of(std::string_view text);
  void write(Sink& out) const;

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
