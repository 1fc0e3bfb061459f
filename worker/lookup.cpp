#include "formats/symbols/native/encoding.h"
#include "worker/code.h"

namespace symbolicate::worker {

void answer_lookup(Binary& binary, std::span<const std::uint64_t> addresses, const Work& work,
                   const Reply& reply) {
  std::vector<Range> wanted;
  for (const std::uint64_t address : addresses) {
    if (address < all_addresses.end) {
      wanted.push_back({address, address + 1});
    }
  }
  const Code code = read_code(binary, wanted, work);

  Numbering names(code);
  Numbering files(code);
  protocol::LookupPart answer;
  for (const auto& [part, span] : code.pieces()) {
    const auto first = static_cast<Index>(answer.frames.size());
    const Line* line = item_at(part->lines, span->range.begin);
    SymbolFrame frame;
    if (line != nullptr) {
      frame = {.file = files.of(*part, line->file), .line = line->number, .column = line->column};
    }
    for (Index index = span->scope; index != no_index;) {
      const Scope& scope = part->scopes[index];
      frame.function = names.of(*part, scope.name);
      answer.frames.push_back(frame);
      frame = {.file = files.of(*part, scope.call_file),
               .line = scope.call_line,
               .column = scope.call_column};
      index = scope.parent;
    }
    answer.found.push_back({span->range.begin, span->function.begin, span->function.size(), first,
                            static_cast<Index>(answer.frames.size() - first)});
  }

  // The names go first, and the files after them.
  demangle_all(names.strings(), work, [&](std::vector<std::string> block) {
    reply(protocol::encode(protocol::LookupPart{.strings = std::move(block)}));
  });
  for (const std::string_view file : files.strings()) {
    answer.strings.push_back(one_line(std::string(file)));
  }
  for (SymbolFrame& frame : answer.frames) {
    frame.file += frame.file == no_index ? 0 : static_cast<Index>(names.strings().size());
  }
  reply(protocol::encode(std::move(answer)));
}

}  // namespace symbolicate::worker
