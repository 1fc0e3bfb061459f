#include <llvm/Support/DataExtractor.h>

#include "worker/llvm.h"
#include "worker/windows/program.h"

namespace symbolicate::worker {
namespace {

using namespace llvm::COFF;

/// The size of each function that has unwind information, by its address. A leaf function has none,
/// nor has any on 32-bit x86.
std::map<std::uint64_t, std::uint64_t> unwound_functions(const Program& program) {
  const auto* directory = program.object->getDataDirectory(EXCEPTION_TABLE);
  const bool x86_64 = program.object->getMachine() == IMAGE_FILE_MACHINE_AMD64;
  std::map<std::uint64_t, std::uint64_t> sizes;
  if (directory == nullptr || (!x86_64 && !isAnyArm64(program.object->getMachine()))) {
    return sizes;
  }
  const llvm::DataExtractor table(
      program.bytes_at(directory->RelativeVirtualAddress).substr(0, directory->Size), true, 0);
  const std::uint64_t row_size = x86_64 ? 12 : 8;
  for (std::uint64_t row = 0; row + row_size <= table.size(); row += row_size) {
    std::uint64_t at = row;
    const std::uint32_t start = table.getU32(&at);
    const std::uint32_t second = table.getU32(&at);
    if (x86_64) {
      sizes[start] = second - start;
    } else if ((second & 3) != 0) {  // The count of instructions is here, or where this points.
      sizes[start] = std::uint64_t{second >> 2 & 0x7ff} * 4;
    } else {
      at = 0;
      const llvm::DataExtractor record(program.bytes_at(second), true, 0);
      sizes[start] = std::uint64_t{record.getU32(&at) & 0x3ffff} * 4;
    }
  }
  return sizes;
}

/// An export has no size. This is its code up to the first place where another function could
/// start: too little at worst, which loses a name but gives no wrong one.
std::uint64_t certain_size(std::string_view code, std::uint64_t address, bool arm64) {
  constexpr std::size_t max_size = std::size_t{64} << 10;
  constexpr std::size_t alignment = 16;
  using namespace std::string_view_literals;
  constexpr auto padding = "\xcc\x90\x66\x2e\x0f\x1f\x84\x80\x44\x40\x00"sv;  // int3 and the nops.
  code = code.substr(0, max_size);
  for (std::size_t at = 0; at < code.size(); at += arm64 ? 4 : 1) {
    const auto byte =
        static_cast<unsigned char>(code[std::min(arm64 ? at + 3 : at, code.size() - 1)]);
    if (arm64) {
      if (byte == 0xd6 || byte == 0xd4 || (byte & 0xfc) == 0x14) {  // ret or br; brk; b.
        return at + 4;
      }
      continue;
    }
    // ret, int3, ret n, and the jumps.
    const std::size_t length = byte == 0xc3 || byte == 0xcc   ? 1
                               : byte == 0xeb || byte == 0xff ? 2
                               : byte == 0xc2                 ? 3
                               : byte == 0xe9                 ? 5
                                                              : 0;
    const std::size_t end = at + (code.substr(at).starts_with("\xff\x25") ? 6 : length);
    const std::size_t gap = (alignment - (address + end) % alignment) % alignment;
    if (length > 0 && end <= code.size() &&
        code.substr(end, gap).find_first_not_of(padding) == std::string_view::npos &&
        (byte != 0xff || (code[at + 1] & 0x38) == 0x20)) {
      return end;
    }
  }
  return code.size();
}

}  // namespace

std::vector<CodeSymbol> exports_of(const Program& program) {
  const auto unwound = unwound_functions(program);
  std::map<std::uint64_t, std::vector<std::string_view>> names;
  for (const auto& entry : program.object->export_directories()) {
    llvm::StringRef name;
    std::uint32_t address = 0;
    check(entry.getExportRVA(address));
    check(entry.getSymbolName(name));
    if (item_at(program.layout.code, address) != nullptr) {
      names[address].push_back(name);
    }
  }
  std::vector<CodeSymbol> symbols;
  for (const auto& [address, aliases] : names) {
    const auto own = unwound.lower_bound(address);
    std::uint64_t size = own != unwound.end() && own->first == address
                             ? own->second
                             : certain_size(program.bytes_at(address), address,
                                            isAnyArm64(program.object->getMachine()));
    if (const auto next = unwound.upper_bound(address); next != unwound.end()) {
      size = std::min(size, next->first - address);
    }
    if (const auto next = names.upper_bound(address); next != names.end()) {
      size = std::min(size, next->first - address);
    }
    for (const std::string_view name : aliases) {
      symbols.push_back({address, size, name});
    }
  }
  return symbols;
}

std::vector<CodeSymbol> coff_symbols_of(const Program& program) {
  const auto& object = *program.object;
  const auto unwound = unwound_functions(program);
  std::vector<CodeSymbol> symbols;
  for (const auto& entry : object.symbols()) {
    const auto symbol = object.getCOFFSymbol(entry);
    const auto section = static_cast<std::size_t>(symbol.getSectionNumber()) - 1;
    const bool is_function = symbol.getComplexType() == IMAGE_SYM_DTYPE_FUNCTION;
    if (section >= program.layout.segments.size() || !(is_function || symbol.isExternal())) {
      continue;
    }
    // On x86 a C name gets an underscore. `demangle` removes it from one that also has an "@".
    llvm::StringRef name = or_empty(object.getSymbolName(symbol));
    if (object.getMachine() == IMAGE_FILE_MACHINE_I386 && !name.contains('@')) {
      name.consume_front("_");
    }
    const std::uint64_t address = program.layout.segments[section].address + symbol.getValue();
    const auto own = unwound.find(address);
    // One that is no function is in assembly or a stub, unless it is a marker like "__CTOR_LIST__".
    const bool is_marker = !is_function && name.starts_with("__") && name.ends_with("__");
    symbols.push_back({address, own != unwound.end() ? own->second : 0, is_marker ? "" : name,
                       !is_function          ? Rank::last_resort
                       : symbol.isExternal() ? Rank::global
                                             : Rank::local});
  }
  // Local functions may have been stripped.
  for (const auto& function : symbols.empty() ? decltype(unwound){} : unwound) {
    symbols.push_back({.address = function.first});
  }
  return symbols;
}

}  // namespace symbolicate::worker
