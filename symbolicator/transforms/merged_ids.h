#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/profile.h"

// Each run of a browser numbers its pages from the same start, and each version describes its
// markers in its own way. In a merge, each run must keep its own.
namespace symbolicate {

class MergedPages {
 public:
  explicit MergedPages(std::vector<Page>& merged) : merged_(merged) {}

  /// Adds a profile's pages, and returns the window ids that had to change.
  std::map<std::uint64_t, std::uint64_t> add(const std::vector<Page>& pages);

 private:
  std::vector<Page>& merged_;
  std::map<std::uint64_t, std::string> urls_;  ///< By window.
  std::uint64_t last_tab_ = 0;
};

/// Adds a profile's marker schemas, and returns the types that had to change.
std::map<std::string, std::string, std::less<>> add_schemas(const Meta& from, Meta& merged);

}  // namespace symbolicate
