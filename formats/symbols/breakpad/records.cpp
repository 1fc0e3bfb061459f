#include "formats/symbols/breakpad/records.h"

#include <algorithm>

#include "base/text.h"
#include "model/identity.h"

namespace symbolicate::breakpad {

std::optional<SymbolRecord> parse_symbol(std::string_view line) {
  line = trim(line);
  const bool is_func = consume_prefix(line, "FUNC ");
  if (!is_func && !consume_prefix(line, "PUBLIC ")) {
    return std::nullopt;
  }
  consume_prefix(line, "m ");
  Fields fields(line);
  SymbolRecord record{fields.hex(), is_func ? fields.hex() : 0};
  fields.hex();  // The size of its parameters.
  record.name = fields.rest();
  return fields.ok() ? std::optional(record) : std::nullopt;
}

std::optional<NameRecord> parse_name(std::string_view line) {
  line = trim(line);
  const bool is_origin = consume_prefix(line, "INLINE_ORIGIN ");
  if (!is_origin && !consume_prefix(line, "FILE ")) {
    return std::nullopt;
  }
  Fields fields(line);
  NameRecord record{fields.decimal(), fields.rest()};
  if (!fields.ok()) {
    return std::nullopt;
  }
  if (is_origin && !record.name.empty() && record.name[0] <= '9') {
    fields.decimal();  // The old form has a file here.
    record.name = fields.ok() ? fields.rest() : record.name;
  }
  return record;
}

std::optional<LineRecord> parse_line(std::string_view line) {
  Fields fields(line);
  const LineRecord record{fields.hex(), fields.hex(), static_cast<std::uint32_t>(fields.decimal()),
                          fields.decimal()};
  return fields.ok() && fields.rest().empty() ? std::optional(record) : std::nullopt;
}

std::optional<InlineRecord> parse_inline(std::string_view line) {
  if (!consume_prefix(line, "INLINE ")) {
    return std::nullopt;
  }
  line = trim(line);
  const bool has_call_file = std::ranges::count(line, ' ') % 2 == 1;
  Fields fields(line);
  InlineRecord record{fields.decimal(), static_cast<std::uint32_t>(fields.decimal())};
  if (has_call_file) {
    record.call_file = fields.decimal();
  }
  record.origin = fields.decimal();
  record.ranges = fields.rest();
  return fields.ok() && !record.ranges.empty() ? std::optional(record) : std::nullopt;
}

bool is_record(std::string_view line) {
  return line.starts_with("STACK ") || line.starts_with("INFO ") || line.starts_with("MODULE ") ||
         parse_symbol(line) || parse_name(line) || parse_line(line) || parse_inline(line);
}

std::optional<ModuleId> read_header(std::string_view head) {
  // A few lines of other text may come first, such as a tool's warnings.
  constexpr int max_lines_before = 20;
  consume_prefix(head, "\xEF\xBB\xBF");
  std::string_view line = take_line(head);
  for (int skipped = 0; !consume_prefix(line, "MODULE "); ++skipped) {
    if (skipped == max_lines_before || line.find('\0') != std::string_view::npos) {
      return std::nullopt;
    }
    line = take_line(head);
  }
  ModuleId id;
  take_until(line, ' ');  // The operating system.
  id.arch = take_until(line, ' ');
  id.debug_id = take_until(line, ' ');
  id.debug_name = trim(line);
  if (id.debug_name.empty()) {
    return std::nullopt;
  }
  do {
    line = take_line(head);
    if (std::string_view rest = line; consume_prefix(rest, "INFO CODE_ID ")) {
      id.code_id = take_until(rest, ' ');
      id.name = trim(rest);
    }
  } while (!head.empty() && (line.empty() || line.starts_with("INFO ")));
  return normal_module_id(std::move(id));
}

}  // namespace symbolicate::breakpad
