#include <llvm/Object/COFF.h>
#include <llvm/Object/CVDebugRecord.h>
#include <llvm/Support/DataExtractor.h>

#include "base/text.h"
#include "formats/symbols/native/build_id.h"
#include "model/identity.h"
#include "worker/llvm.h"
#include "worker/windows/image.h"

namespace symbolicate::worker {
namespace {

using namespace llvm::COFF;
using llvm::object::COFFObjectFile;

struct Program {
  explicit Program(std::string_view bytes)
      : object(check(COFFObjectFile::create(llvm::MemoryBufferRef(bytes, "")))) {
    const llvm::codeview::DebugInfo* record = nullptr;
    check(object->getDebugPDBInfo(record, pdb_path));
    if (record != nullptr && record->Signature.CVSignature == llvm::OMF::Signature::PDB70) {
      debug_id = windows_debug_id(llvm::toStringRef(llvm::ArrayRef(record->PDB70.Signature)),
                                  record->PDB70.Age);
    }
  }

  /// The rest of the section that holds `address`.
  [[nodiscard]] std::string_view bytes_at(const ImageLayout& layout, std::uint64_t address) const {
    for (const Segment& segment : layout.segments) {
      if (address - segment.address < segment.size) {
        return object->getData()
            .substr(segment.file_offset, segment.size)
            .substr(address - segment.address);
      }
    }
    return {};
  }

  std::unique_ptr<COFFObjectFile> object;
  llvm::StringRef pdb_path;
  std::string debug_id;
};

std::vector<protocol::Slice> identify_pe(std::string_view bytes) {
  const Program program(bytes);
  const COFFObjectFile& object = *program.object;
  if (object.getPE32Header() == nullptr && object.getPE32PlusHeader() == nullptr) {
    return {};
  }
  const std::uint32_t size = object.getPE32Header() != nullptr
                                 ? object.getPE32Header()->SizeOfImage
                                 : object.getPE32PlusHeader()->SizeOfImage;
  return {{.os = "windows",
           .arch = windows_arch(object.getMachine()),
           .debug_id = program.debug_id,
           .code_id = llvm::utohexstr(object.getTimeDateStamp(), false, 8) + llvm::utohexstr(size),
           .debug_name = std::string(base_name(program.pdb_path))}};
}

/// The size of each function that has unwind information, by its address. A leaf function has none,
/// nor has any on 32-bit x86.
std::map<std::uint64_t, std::uint64_t> unwound_functions(const Program& program,
                                                         const ImageLayout& layout) {
  const auto* directory = program.object->getDataDirectory(EXCEPTION_TABLE);
  const bool x86_64 = program.object->getMachine() == IMAGE_FILE_MACHINE_AMD64;
  std::map<std::uint64_t, std::uint64_t> sizes;
  if (directory == nullptr || (!x86_64 && !isAnyArm64(program.object->getMachine()))) {
    return sizes;
  }
  const llvm::DataExtractor table(
      program.bytes_at(layout, directory->RelativeVirtualAddress).substr(0, directory->Size), true,
      0);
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
      const llvm::DataExtractor record(program.bytes_at(layout, second), true, 0);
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

std::vector<CodeSymbol> exports_of(const Program& program, const ImageLayout& layout) {
  const auto unwound = unwound_functions(program, layout);
  std::map<std::uint64_t, std::vector<std::string_view>> names;
  for (const auto& entry : program.object->export_directories()) {
    llvm::StringRef name;
    std::uint32_t address = 0;
    check(entry.getExportRVA(address));
    check(entry.getSymbolName(name));
    if (item_at(layout.code, address) != nullptr) {
      names[address].push_back(name);
    }
  }
  std::vector<CodeSymbol> symbols;
  for (const auto& [address, aliases] : names) {
    const auto own = unwound.lower_bound(address);
    std::uint64_t size = own != unwound.end() && own->first == address
                             ? own->second
                             : certain_size(program.bytes_at(layout, address), address,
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

void open_pe(const MappedFile& file, std::size_t /*slice*/, Binary& binary, const Work& work) {
  const Program program(file.view());
  Paths paths;
  if (!program.debug_id.empty()) {
    binary.places.recorded(program.pdb_path, paths);
  }
  const auto try_pdb = [&](const std::string& path, const MappedFile& pdb) {
    if (pdb_format.identify(pdb.view()).front().debug_id != program.debug_id) {
      return warn_of_other_build(path, binary.warnings);
    }
    pdb_format.open(binary.keep(pdb), 0, binary, work);
    return true;
  };
  if (!first_usable(paths, binary.warnings, try_pdb)) {
    ImageLayout layout;
    for (const auto& section : program.object->sections()) {
      layout.add(*program.object->getCOFFSection(section));
    }
    binary.symbols = SymbolList(exports_of(program, layout), layout.code);
    binary.facts.segments = layout.segments;
  }
}

}  // namespace

std::string windows_debug_id(std::string_view guid, std::uint32_t age) {
  // Its first three fields are little-endian, as Breakpad takes those of a build id to be.
  return normal_debug_id(debug_id_of_build_id(hex_of_bytes(guid)).substr(0, 32) +
                         llvm::utohexstr(age));
}

std::string windows_arch(unsigned machine) {
  return machine == IMAGE_FILE_MACHINE_I386    ? "x86"
         : machine == IMAGE_FILE_MACHINE_AMD64 ? "x86_64"
         : machine == IMAGE_FILE_MACHINE_ARMNT ? "arm"
         : isAnyArm64(machine)                 ? "arm64"
                                               : "unknown";
}

void ImageLayout::add(const llvm::object::coff_section& section) {
  const std::uint64_t address = section.VirtualAddress;
  segments.push_back({section.PointerToRawData, section.SizeOfRawData, address});
  if ((section.Characteristics & IMAGE_SCN_MEM_EXECUTE) != 0 &&
      (code.empty() || code.back().end <= address)) {
    code.push_back({address, address + section.VirtualSize});
  }
}

const Format pe_format{identify_pe, open_pe};

}  // namespace symbolicate::worker
