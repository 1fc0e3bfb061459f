#pragma once

#include <map>
#include <optional>
#include <vector>

#include "worker/dwarf/entry.h"

namespace symbolicate::worker {

/// The entries directly within `parent`.
[[nodiscard]] std::vector<Entry> children_of(const Entry& parent);

/// Which entry lies within which. It reads only the levels that lead to those it is asked about.
class Outline {
 public:
  /// The namespace, type or function around `entry`; nothing at the top of its unit.
  [[nodiscard]] std::optional<Entry> scope_of(const Entry& entry);
  /// The entries directly within `parent` that have children, and the first after each run of them.
  [[nodiscard]] const std::vector<Entry>& branches_of(const Entry& parent);

 private:
  std::map<std::pair<const llvm::DWARFUnit*, std::uint64_t>, std::vector<Entry>> branches_;
};

}  // namespace symbolicate::worker
