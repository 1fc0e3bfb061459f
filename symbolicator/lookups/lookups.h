#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <span>

#include "model/symbol_table.h"
#include "symbolicator/lookups/kept_regions.h"

namespace symbolicate {

/// Looks up addresses in one table, as they come: all at once, or one by one for hours. Any number
/// of threads may use it.
class Lookups {
 public:
  using Visit = std::function<void(std::size_t, std::span<const DetailedFrame>)>;

  explicit Lookups(std::shared_ptr<const SymbolTable> table) : table_(std::move(table)) {}

  [[nodiscard]] const SymbolTable& table() const { return *table_; }
  /// `visit` gets the position of each address, in order, and its frames, innermost first.
  void run(std::span<const std::uint64_t> addresses, const Visit& visit) const;

 private:
  bool run_in_regions(std::span<const std::uint64_t> addresses, const Visit& visit) const;
  void run_as_batch(std::span<const std::uint64_t> addresses, const Visit& visit) const;

  std::shared_ptr<const SymbolTable> table_;
  mutable std::atomic<bool> was_used_ = false;
  mutable std::mutex mutex_;
  mutable KeptRegions regions_;
};

}  // namespace symbolicate
