#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes/file.h"
#include "worker/debug_info.h"

namespace symbolicate::worker {

/// The DWARF sections of one file, which it keeps mapped.
class DwarfSections {
 public:
  enum class Packing { none, zlib, zstd };
  enum class Use { lookups, unwinding };

  DwarfSections(MappedFile file, bool little_endian, Use use = Use::lookups)
      : file_(std::move(file)), little_endian_(little_endian), use_(use) {}

  /// Keeps a section of the file if its use needs it. `name` is like "debug_info", or like
  /// "zdebug_info" for one that is packed and says so itself.
  void add(std::string_view name, std::string_view bytes, Packing packing = Packing::none,
           std::uint64_t unpacked_size = 0);
  /// Unpacks what is compressed, the sections side by side.
  void unpack(const Work& work);

  [[nodiscard]] bool has(const std::string& name) const { return sections_.contains(name); }
  [[nodiscard]] bool little_endian() const { return little_endian_; }
  [[nodiscard]] std::uint64_t unpacked_size() const;
  /// By name, after `unpack`.
  [[nodiscard]] std::vector<std::pair<std::string_view, std::string_view>> contents() const;

 private:
  struct Section {
    std::string_view bytes;
    Packing packing;
    std::uint64_t size;
    std::shared_ptr<char> memory{};
  };

  static void unpack(Section& section, const Work& work);

  MappedFile file_;
  bool little_endian_;
  Use use_;
  std::map<std::string, Section> sections_;
};

}  // namespace symbolicate::worker
