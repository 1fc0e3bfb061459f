#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "fetch/local/candidate.h"

namespace symbolicate {

/// Files by the names and ids in their content, whatever they are called. It reads each once.
class ContentIndex {
 public:
  ContentIndex(const Candidates& files, const SymbolContext& context);

  /// Those that hold any module.
  [[nodiscard]] const Candidates& all() const { return files_; }
  /// Those that share an id or a name with `module`, in their order.
  [[nodiscard]] Candidates files_of(const ModuleId& module) const;

 private:
  Candidates files_;
  std::multimap<std::string, std::size_t> by_key_;
  std::multimap<std::string, std::size_t> by_code_id_;
};

}  // namespace symbolicate
