#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <semaphore>
#include <set>
#include <string>
#include <vector>

#include "fetch/remote/cache.h"
#include "fetch/symbol_source.h"

namespace symbolicate {

/// What the remote sources of one run share. Making it touches neither the network nor the disk.
class Network {
 public:
  explicit Network(const SymbolContext& run);

  /// Runs `exchange`, which waits on a server, while other modules use this thread's place.
  void wait_for(const std::function<void()>& exchange);

  /// Notes that the cache has served `module` with the file that `source` once sent.
  void note_served(const ModuleId& module, const std::string& source);
  [[nodiscard]] bool was_served(const ModuleId& module, const std::string& source);

  /// Keeps a download that is in use, though not in the cache, until the run ends.
  void keep(std::unique_ptr<Scratch> download);

  const SymbolContext& context;
  const std::optional<Cache> cache;

 private:
  static constexpr int max_waiting_threads = 32;

  std::counting_semaphore<max_waiting_threads> waiting_{max_waiting_threads};
  std::mutex mutex_;
  std::set<std::pair<std::string, std::string>> served_;
  std::vector<std::unique_ptr<Scratch>> kept_;
};

/// Whether any server could know `module`: one without an id, or made by a JIT compiler, none can.
[[nodiscard]] bool is_worth_asking_for(const ModuleId& module);

}  // namespace symbolicate
