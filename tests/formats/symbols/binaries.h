#pragma once

#include <doctest/doctest.h>

#include "formats/symbols/native/worker_process.h"
#include "formats/symbols/symbol_file.h"

namespace symbolicate::test {

/// Opens binaries in a worker of its own.
class Binaries {
 public:
  Binaries() { options_.worker = find_worker_program({}); }

  [[nodiscard]] std::shared_ptr<const ModuleBinary> open(const std::string& path) const {
    const auto table = std::get<Found>(open_symbol_file(file_on_disk(path), {}, context_)).table;
    REQUIRE(table->binary() != nullptr);
    return {table, table->binary()};
  }

 private:
  Options options_;
  ThreadBudget budget_;
  Scratch scratch_;
  SymbolContext context_ = make_symbol_context(options_, budget_, scratch_);
};

}  // namespace symbolicate::test
