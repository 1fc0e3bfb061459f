#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "formats/profiles/etl/records.h"
#include "formats/profiles/etl/trace.h"

namespace symbolicate::etl {

/// Gathers the file events of an .etl file, and names the file of each read and write. Those give
/// only the kernel's key of the file, which is often named only when it is dropped.
class FileNamer {
 public:
  explicit FileNamer(Trace& trace) : trace_(trace) {}

  /// Takes in a kernel record of the group of files. False if it is too short.
  bool add(const Record& record);
  /// Paths that begin with `device` are to begin with `drive`.
  void add_drive(std::string_view device, const std::string& drive);
  /// Adds the transfers to the trace's events.
  void finish();

 private:
  struct Use {
    enum class Kind : std::uint8_t { name_begins, name_ends, listing, open, close, read, write };
    std::uint64_t ticks = 0;
    std::uint64_t key = 0;
    std::uint64_t object = 0;  ///< One opening of the file.
    std::uint32_t tid = 0;
    std::uint32_t bytes = 0;
    Index name = no_index;  ///< In `paths_`.
    Kind kind = Kind::read;

    [[nodiscard]] bool is_transfer() const { return kind >= Kind::read; }
  };

  void name_by_key();
  void name_by_opening();
  [[nodiscard]] std::string with_drive(std::string_view path) const;

  Trace& trace_;
  std::vector<Use> uses_;
  StringTable paths_;
  std::map<std::string, std::string, std::less<>> drives_;  ///< By device, in lower case.
};

}  // namespace symbolicate::etl
