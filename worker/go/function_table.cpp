#include "worker/go/function_table.h"

#include <llvm/Support/Endian.h>

#include <llvm/Support/MathExtras.h>

#include <utility>

namespace symbolicate::worker::go {
namespace {

std::string_view from(std::string_view bytes, std::uint64_t offset) {
  return bytes.substr(std::min<std::uint64_t>(offset, bytes.size()));
}

std::string_view text_from(std::string_view bytes, std::uint64_t offset) {
  bytes = from(bytes, offset);
  return bytes.substr(0, bytes.find('\0'));
}

/// The version and the byte order that a header states; nothing if it is none.
std::optional<std::pair<int, bool>> layout_of(std::string_view head) {
  constexpr std::size_t size = 8;
  if (head.size() < size || head[4] != 0 || head[5] != 0 ||
      (head[6] != 1 && head[6] != 2 && head[6] != 4) || (head[7] != 4 && head[7] != 8)) {
    return std::nullopt;
  }
  for (const auto& [magic, version] :
       {std::pair(0xfffffffaU, 16), {0xfffffff0U, 18}, {0xfffffff1U, 20}}) {
    if (const bool little_endian = llvm::support::endian::read32le(head.data()) == magic;
        little_endian || llvm::support::endian::read32be(head.data()) == magic) {
      return std::pair(version, little_endian);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<FunctionTable> FunctionTable::find(const Image& image) {
  // It has a section of its own only in some programs. A program may also embed another, whose
  // table nothing points at.
  constexpr int max_candidates = 16;
  int candidates = 0;
  for (const Segment& segment : image.segments) {
    const std::string_view bytes = image.at(segment.address);
    for (std::size_t at = 0; at < bytes.size() && candidates < max_candidates; at += 4) {
      const auto layout = at + 1 < bytes.size() && bytes[at + 1] == '\xff'
                              ? layout_of(bytes.substr(at))
                              : std::nullopt;
      if (layout) {
        ++candidates;
        if (FunctionTable table(image, segment.address + at, layout->first, layout->second);
            table.is_in_use_) {
          return table;
        }
      }
    }
  }
  return std::nullopt;
}

FunctionTable::FunctionTable(Image image, std::uint64_t address, int version, bool little_endian)
    : image_(std::move(image)), version_(version), little_endian_(little_endian) {
  const std::string_view table = image_.at(address);
  instruction_size_ = static_cast<std::uint8_t>(table[6]);
  word_size_ = static_cast<std::uint8_t>(table[7]);
  const auto word = [&](std::string_view bytes, std::uint64_t index) {
    return number_at(bytes, index * word_size_, word_size_);
  };
  // The counts of functions and of files, from 1.18 the address of the code, and five offsets.
  const std::string_view header = from(table, 8);
  std::uint64_t field = version >= 18 ? 3 : 2;
  for (std::string_view* part : {&names_, &units_, &files_, &runs_, &functions_}) {
    *part = from(table, word(header, field++));
  }
  count_ =
      static_cast<std::uint32_t>(std::min<std::uint64_t>(word(header, 0), functions_.size() / 8));

  const std::string_view module = find_module_data(address);
  is_in_use_ = !module.empty();
  if (version >= 18) {
    text_ = word(module, 22);
    function_data_ = word(module, version >= 20 ? 40 : 38);
  }
}

/// The runtime's `moduledata`, which begins with the addresses of the table and of its names.
std::string_view FunctionTable::find_module_data(std::uint64_t address) const {
  const std::uint64_t table = image_.base + address;
  const auto names = table + static_cast<std::uint64_t>(names_.data() - image_.at(address).data());
  std::string start;
  for (const std::uint64_t pointer : {table, names}) {
    for (unsigned i = 0; i < word_size_; ++i) {
      start += static_cast<char>(pointer >> 8 * (little_endian_ ? i : word_size_ - 1 - i));
    }
  }
  // It is among the variables, which come last.
  for (auto segment = image_.segments.rbegin(); segment != image_.segments.rend(); ++segment) {
    const std::string_view bytes = image_.at(segment->address);
    if (const std::size_t at = llvm::StringRef(bytes).find(start); at != bytes.npos) {
      return bytes.substr(at);
    }
  }
  return {};
}

std::uint64_t FunctionTable::number_at(std::string_view bytes, std::uint64_t offset,
                                       std::uint32_t size) const {
  return llvm::DataExtractor(bytes, little_endian_, 0).getUnsigned(&offset, size);
}

Function FunctionTable::function(std::uint32_t index) const {
  // A row for each function, of its address and the offset of its record; the last marks the end.
  const std::uint32_t cell_size = version_ >= 18 ? 4 : word_size_;
  const auto cell = [&](std::uint64_t number) {
    return number_at(functions_, (std::uint64_t{2} * index + number) * cell_size, cell_size);
  };
  const std::string_view record = from(functions_, cell(1));
  const auto field = [&](std::uint64_t number) { return u32_at(record, cell_size + 4 * number); };
  Function function{.range = {text_ + cell(0) - image_.base, text_ + cell(2) - image_.base},
                    .name = text_from(names_, field(0)),
                    .first_file = field(7),
                    .frame_sizes = field(3),
                    .files = field(4),
                    .lines = field(5)};
  // The count of its tables of runs is field 6, and that of its data the last byte before them.
  constexpr std::uint32_t inlined_calls_table = 2;
  constexpr std::uint32_t inline_tree_datum = 3;
  const std::uint64_t first_table = version_ >= 20 ? 10 : 9;
  const std::uint64_t flags = number_at(record, cell_size + 4 * first_table - 3, 1);
  function.is_outermost = (flags & 1) != 0;
  function.switches_stacks = (flags & 2) != 0;
  if (field(6) > inlined_calls_table) {
    function.inlined_calls = field(first_table + inlined_calls_table);
  }
  if (number_at(record, cell_size + 4 * first_table - 1, 1) > inline_tree_datum) {
    const std::uint64_t data = cell_size + 4 * (first_table + field(6));
    function.inline_tree = inline_tree(
        record, llvm::alignTo(data, cell_size) + std::uint64_t{inline_tree_datum} * cell_size);
  }
  return function;
}

std::string_view FunctionTable::inline_tree(std::string_view record, std::uint64_t offset) const {
  const std::uint64_t place = number_at(record, offset, version_ >= 18 ? 4 : word_size_);
  return place == (version_ >= 18 ? ~std::uint32_t{0} : 0)
             ? std::string_view()
             : image_.at(function_data_ + place - image_.base);
}

std::vector<Run> FunctionTable::runs(const Function& function, std::uint32_t offset) const {
  // Pairs of a change of the value, in zigzag form, and a count of instructions.
  const llvm::DataExtractor data(runs_, little_endian_, 0);
  std::vector<Run> runs;
  std::uint64_t at = offset;
  std::uint32_t value = ~std::uint32_t{0};
  for (std::uint64_t address = function.range.begin; offset != 0 && address < function.range.end;) {
    const auto change = static_cast<std::uint32_t>(data.getULEB128(&at));
    if (change == 0 && !runs.empty()) {
      break;
    }
    value += (change >> 1) ^ (0 - (change & 1));
    const std::uint64_t size =
        std::uint64_t{static_cast<std::uint32_t>(data.getULEB128(&at))} * instruction_size_;
    const std::uint64_t end = address + std::min(size, function.range.end - address);
    runs.push_back({{std::exchange(address, end), end}, static_cast<std::int32_t>(value)});
  }
  std::erase_if(runs, [](const Run& run) { return run.range.empty(); });
  return runs;
}

std::string_view FunctionTable::file(const Function& function, std::int32_t number) const {
  const std::uint64_t row = std::uint64_t{function.first_file} + static_cast<std::uint32_t>(number);
  return number < 0 || row >= units_.size() / 4 ? "" : text_from(files_, u32_at(units_, 4 * row));
}

std::optional<InlinedCall> FunctionTable::inlined_call(const Function& function,
                                                       std::int32_t number) const {
  const std::uint64_t size = version_ >= 20 ? 16 : 20;
  const std::string_view row =
      from(function.inline_tree, size * static_cast<std::uint32_t>(number));
  if (row.size() < size) {
    return std::nullopt;
  }
  const std::uint64_t name = version_ >= 20 ? 4 : 12;
  return InlinedCall{text_from(names_, u32_at(row, name)),
                     function.range.begin + u32_at(row, name + 4)};
}

}  // namespace symbolicate::worker::go
