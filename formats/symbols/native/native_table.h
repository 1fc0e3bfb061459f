#pragma once

#include <memory>
#include <mutex>

#include "base/bytes/sink.h"
#include "formats/symbols/held_file.h"
#include "formats/symbols/native/encoding.h"
#include "formats/symbols/native/worker_pool.h"
#include "model/symbol_table.h"

namespace symbolicate {

/// The symbols of an ELF, Mach-O, PE or PDB file, which a worker holds open.
class NativeTable final : public SymbolTable, public ModuleBinary {
 public:
  using Fetch = std::function<std::optional<std::string>(const std::string& build_id)>;

  /// Opens `slice` of `file`, known as `id`. `fetch`, if set, gets a dwz file that is not local.
  NativeTable(WorkerPool& pool, std::unique_ptr<HeldFile> file, const protocol::Slice& slice,
              ModuleId id, const Options& options, const Fetch& fetch);

  [[nodiscard]] const SymbolTableInfo& info() const override { return info_; }
  [[nodiscard]] Symbols lookup(std::span<const std::uint64_t> addresses) const override;
  [[nodiscard]] std::optional<CodeRegion> region_around(std::uint64_t address) const override;
  [[nodiscard]] std::optional<std::uint64_t> address_of(std::string_view name) const override;
  [[nodiscard]] std::vector<Warning> warnings() const override;
  [[nodiscard]] bool is_current() const override;
  [[nodiscard]] const ModuleBinary* binary() const override { return has_code_ ? this : nullptr; }

  [[nodiscard]] std::span<const Segment> segments() const override { return info_.segments; }
  [[nodiscard]] std::optional<UnwindRules> unwind_rules(std::uint64_t block) const override;
  [[nodiscard]] Disassembly disassemble(std::uint64_t start, std::uint64_t size,
                                        AssemblySyntax syntax) const override;

  /// Writes all that the table knows as a Breakpad file.
  void write_breakpad(Sink& out) const;

 private:
  /// Null where the address has no symbol.
  struct Known {
    std::uint64_t address;
    const Symbols* answer;
    const Symbol* symbol;

    bool operator==(const Known&) const = default;
  };

  /// Calls `on_part` with each `Question::Part` of the worker's answer. The caller holds `mutex_`.
  template <typename Question, typename Handler>
  void ask(Question question, const Handler& on_part) const {
    send(std::move(question),
         [&](std::string_view part) { on_part(protocol::decode<typename Question::Part>(part)); });
  }
  void send(protocol::Question question, const PartHandler& on_part) const;
  protocol::Opened open() const;
  Symbols ask_about(std::vector<std::uint64_t> addresses) const;
  /// Its row in `known_`, or `no_index`.
  Index find_known(std::uint64_t address) const;

  WorkerPool& pool_;
  std::unique_ptr<HeldFile> file_;
  std::string os_;
  protocol::Source source_;
  SymbolTableInfo info_;
  bool has_code_ = false;

  mutable std::mutex mutex_;
  mutable std::optional<WorkerPool::Seat> seat_;
  mutable std::vector<Warning> warnings_;
  mutable std::string failure_;  ///< Kept, so that a file hangs a worker only once.
  mutable std::deque<Symbols> answers_;
  mutable std::vector<Known> known_;
  mutable RowFinder known_finder_;
  mutable std::size_t known_bytes_ = 0;
};

}  // namespace symbolicate
