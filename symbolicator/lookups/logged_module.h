#pragma once

#include <optional>
#include <set>
#include <span>
#include <vector>

#include "formats/logs/log_frame.h"
#include "symbolicator/lookups/lookups.h"
#include "symbolicator/session.h"

namespace symbolicate {

/// One module of a log: its symbols, and what has come of its frames.
class LoggedModule {
 public:
  /// Searches for the module that `frames`, of which there is at least one, lie in.
  LoggedModule(Session& session, std::span<logs::NamedFrame* const> frames);

  void name(std::span<logs::NamedFrame* const> frames);
  /// Notes what became of a frame.
  void count(const logs::NamedFrame& named);
  /// Without its shares.
  [[nodiscard]] ModuleReport report() const;

  std::uint64_t frame_count = 0;
  std::uint64_t named_count = 0;
  std::uint64_t unverified_count = 0;

 private:
  void look_up(std::span<logs::NamedFrame* const> frames);
  [[nodiscard]] std::optional<std::uint64_t> relative_address(const logs::LogFrame& frame);
  [[nodiscard]] std::optional<std::uint64_t> from_virtual(const logs::LogFrame& frame);
  [[nodiscard]] bool is_of_other_build(const logs::LogFrame& frame, std::uint64_t address) const;
  void give_up(ModuleStatus status, const std::string& reason);

  ModuleReport report_;
  std::optional<Lookups> lookups_;
  std::optional<std::uint64_t> base_;  ///< The virtual address of the module's first byte.
  std::set<std::uint64_t> seen_, answered_;
};

}  // namespace symbolicate
