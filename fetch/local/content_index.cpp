#include "fetch/local/content_index.h"

#include <set>

namespace symbolicate {

ContentIndex::ContentIndex(const Candidates& files, const SymbolContext& context) {
  for (const auto& file : files) {
    const auto& modules = file->modules(context);
    for (const ModuleId& module : modules) {
      for (std::string& key : keys_of(module)) {
        by_key_.emplace(std::move(key), files_.size());
      }
      by_code_id_.emplace(module.code_id, files_.size());
    }
    if (!modules.empty()) {
      files_.push_back(file);
    }
  }
}

Candidates ContentIndex::files_of(const ModuleId& module) const {
  std::set<std::size_t> positions;
  const auto add = [&](const auto& index, const std::string& key) {
    for (auto [entry, end] = index.equal_range(key); entry != end; ++entry) {
      positions.insert(entry->second);
    }
  };
  for (const std::string& key : keys_of(module)) {
    add(by_key_, key);
  }
  if (module.debug_id.empty() && !module.code_id.empty()) {
    add(by_code_id_, module.code_id);
  }
  Candidates files;
  for (const std::size_t position : positions) {
    files.push_back(files_[position]);
  }
  return files;
}

}  // namespace symbolicate
