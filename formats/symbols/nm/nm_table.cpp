#include "formats/symbols/nm/nm_table.h"

#include <algorithm>
#include <tuple>

#include "base/bytes/text_stream.h"
#include "base/text.h"
#include "model/identity.h"

namespace symbolicate {
namespace {

/// "ADDRESS [SIZE] TYPE NAME". An undefined symbol has blanks for its address.
struct NmLine {
  std::optional<std::uint64_t> address;
  std::uint64_t size = 0;
  char type = 0;
  std::string_view name;
};

std::optional<NmLine> parse_line(std::string_view text) {
  NmLine line;
  text = trim(text);
  auto field = take_until(text, ' ');
  if (field.size() == 8 || field.size() == 16) {
    line.address = parse_hex(field);
    field = take_until(text, ' ');
  }
  if (line.address && field.size() > 1) {
    line.size = parse_hex(field).value_or(0);
    field = take_until(text, ' ');
  }
  if (field.size() != 1 || text.empty() || contains(text, "\r") ||
      (!line.address && !contains("Uwv", field))) {
    return std::nullopt;
  }
  line.type = field[0];
  line.name = text.substr(0, text.find('@'));  // Without its version.
  return line;
}

/// Types of code, best first among symbols at one address: global, indirect, weak, local.
constexpr std::string_view code_types = "TiWwt";
/// Types whose value is no address: absolute, common, debugging.
constexpr std::string_view valueless_types = "AaCcNn-";

/// These lie in the first page of a program, which shows its base.
bool marks_base(std::string_view name) {
  return name == "__executable_start" || name == "__ehdr_start" || name == "__abi_tag" ||
         name == "__mh_execute_header";
}

class NmTable final : public SymbolTable {
 public:
  NmTable(Stream& text, ModuleId id) {
    info_.id = std::move(id);
    LineReader lines(text);
    while (const auto next = lines.next()) {
      if (const auto line = parse_line(*next); line && line->address) {
        add(*line);
      }
    }
    std::ranges::stable_sort(entries_, {},
                             [](const Entry& e) { return std::tuple(e.address, e.rank); });
    const auto aliases = std::ranges::unique(entries_, {}, &Entry::address);
    entries_.erase(aliases.begin(), aliases.end());
  }

  [[nodiscard]] const SymbolTableInfo& info() const override { return info_; }

  [[nodiscard]] Symbols lookup(std::span<const std::uint64_t> addresses) const override {
    Symbols symbols;
    for (const std::uint64_t address : addresses) {
      const auto after = std::ranges::upper_bound(entries_, address + base_, {}, &Entry::address);
      if (after == entries_.begin()) {
        continue;
      }
      const Entry& entry = *std::prev(after);
      const std::uint64_t offset = address + base_ - entry.address;
      if (!entry.name.empty() && offset <= address && (entry.size == 0 || offset < entry.size)) {
        const SymbolFrame frame{symbols.strings.intern(entry.name)};
        symbols.add(address, address - offset, entry.size, {&frame, 1});
      }
    }
    return symbols;
  }

  [[nodiscard]] std::vector<Warning> warnings() const override {
    if (has_hidden_functions_or_sizes_) {
      return {};
    }
    return {{"exports-only",
             "the nm output has only exports, without sizes, so a hidden function is shown as the "
             "export before it"}};
  }

 private:
  struct Entry {
    std::uint64_t address;
    std::uint64_t size;
    std::size_t rank;
    std::string name;  ///< Empty for data, which only ends the function before it.
  };

  void add(const NmLine& line) {
    if (marks_base(line.name)) {
      base_ = *line.address & ~std::uint64_t{0xfff};
    } else if (valueless_types.find(line.type) == std::string_view::npos &&
               !line.name.starts_with('$')) {  // ARM's mapping symbols.
      const std::size_t rank = code_types.find(line.type);
      const bool is_code = rank != std::string_view::npos;
      entries_.push_back({*line.address, line.size, rank, std::string(is_code ? line.name : "")});
      info_.memory_bytes += sizeof(Entry) + line.name.size();
      has_hidden_functions_or_sizes_ |= line.type == 't' || line.size != 0;
    }
  }

  SymbolTableInfo info_;
  std::vector<Entry> entries_;  ///< By rising stated address.
  std::uint64_t base_ = 0;
  bool has_hidden_functions_or_sizes_ = false;
};

}  // namespace

bool is_nm_output(std::string_view head) {
  consume_prefix(head, "\xef\xbb\xbf");
  // A title may come first, such as "nm: libm.so.6: no symbols".
  for (int others = 0; !head.empty() && others < 3;) {
    const auto text = take_until(head, '\n');
    const auto line = parse_line(text);
    if (line && line->address) {
      return true;
    }
    others += line || trim(text).empty() ? 0 : 1;
  }
  return false;
}

ModuleId nm_module_id(const FileRef& file) {
  std::string_view folder = file.location;
  const auto name = base_name(folder);
  folder.remove_suffix(std::min(folder.size(), name.size() + 1));
  const auto id = base_name(folder);
  return normal_module_id({.debug_name = std::string(name.substr(0, name.rfind(".nmsym"))),
                           .debug_id = std::string(id.size() >= 32 ? id : "")});
}

std::shared_ptr<const SymbolTable> read_nm_table(Stream& text, ModuleId id) {
  return std::make_shared<NmTable>(text, std::move(id));
}

}  // namespace symbolicate
