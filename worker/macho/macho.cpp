#include <llvm/Object/MachO.h>
#include <llvm/Object/MachOUniversal.h>

#include "base/text.h"
#include "formats/symbols/native/build_id.h"
#include "model/identity.h"
#include "worker/dwarf/dwarf.h"
#include "worker/go/go.h"
#include "worker/llvm.h"
#include "worker/macho/debug_map.h"

namespace symbolicate::worker {
namespace {

using namespace llvm::MachO;
using llvm::object::MachOObjectFile;

std::vector<std::unique_ptr<MachOObjectFile>> slices_of(std::string_view bytes) {
  const llvm::MemoryBufferRef buffer(bytes, "");
  std::vector<std::unique_ptr<MachOObjectFile>> slices;
  if (bytes.starts_with("\xca\xfe\xba")) {
    const auto fat = check(llvm::object::MachOUniversalBinary::create(buffer));
    for (const auto& slice : fat->objects()) {
      slices.push_back(check(slice.getAsObjectFile()));
    }
  } else {
    slices.push_back(check(llvm::object::ObjectFile::createMachOObjectFile(buffer)));
  }
  std::erase_if(slices, [](const auto& slice) { return slice->getHeader().filetype == MH_OBJECT; });
  return slices;
}

std::string uuid_of(const MachOObjectFile& object) {
  return hex_of_bytes(llvm::toStringRef(object.getUuid()));
}

std::vector<protocol::Slice> identify_slices(std::string_view bytes) {
  std::vector<protocol::Slice> slices;
  for (const auto& object : slices_of(bytes)) {
    const char* flag = nullptr;
    const mach_header& header = object->getHeader();
    MachOObjectFile::getArchTriple(header.cputype, header.cpusubtype, nullptr, &flag);
    const std::string arch = flag == nullptr ? "unknown" : flag;
    slices.push_back({.os = "mac",
                      .arch = arch == "i386" ? "x86" : arch,
                      .debug_id = normal_debug_id(uuid_of(*object)),
                      .code_id = uuid_of(*object)});
  }
  return slices;
}

/// One slice, with addresses relative to its __TEXT segment.
class Image {
 public:
  explicit Image(const MachOObjectFile& object) : object_(object) {
    for (const auto& command : object.load_commands()) {
      if (command.C.cmd == LC_SEGMENT_64) {
        add_segment(object.getSegment64LoadCommand(command));
      } else if (command.C.cmd == LC_SEGMENT) {
        add_segment(object.getSegmentLoadCommand(command));
      }
    }
    for (Segment& segment : segments) {
      segment.address -= base;
    }
    for (const auto& section : object.sections()) {
      is_go |= or_empty(section.getName()) == "__go_buildinfo";
      if (section.isText()) {
        code.push_back(
            {section.getAddress() - base, section.getAddress() - base + section.getSize()});
      }
    }
    code = flatten(code);
  }

  /// Adds the functions of the symbol table, and returns its debug map.
  std::vector<MappedObject> read_symbols(std::vector<CodeSymbol>& symbols) const {
    std::vector<MappedObject> objects;
    for (const auto& symbol : object_.symbols()) {
      const auto place = symbol.getRawDataRefImpl();
      const std::uint8_t type = object_.is64Bit() ? object_.getSymbol64TableEntry(place).n_type
                                                  : object_.getSymbolTableEntry(place).n_type;
      const std::uint64_t value = object_.getNValue(place);
      const std::string_view name = check(symbol.getName());
      if ((type & N_STAB) == 0 && (type & N_TYPE) == N_SECT) {
        symbols.push_back({value - base, 0, name.substr(name.starts_with('_') ? 1 : 0),
                           (type & N_EXT) != 0 ? Rank::global : Rank::local});
      } else if (type == N_OSO) {
        objects.push_back({name, value});
      } else if (type == N_FUN && !objects.empty()) {
        // Two entries for each function: its name and address, then its size.
        auto& functions = objects.back().functions;
        if (!name.empty()) {
          functions.push_back({{value - base, value - base}, name});
        } else if (!functions.empty()) {
          functions.back().range.end += value;
        }
      }
    }
    return objects;
  }

  /// The file lists where its stripped functions start. They are named as samply names them.
  bool add_function_starts(TextArena& names, std::vector<CodeSymbol>& symbols) const {
    const std::uint64_t mask = ~std::uint64_t{object_.getHeader().cputype == CPU_TYPE_ARM};
    const auto starts = object_.getFunctionStarts();
    for (const std::uint64_t start : starts) {
      symbols.push_back({start & mask, 0, names.keep("fun_" + to_hex(start & mask).substr(2)),
                         Rank::last_resort});
    }
    return !starts.empty();
  }

  /// Gives `binary` this slice's DWARF, if it has any.
  bool add_dwarf(const MappedFile& file, Binary& binary) const {
    DwarfFiles files{dwarf_of(object_, file), base, code};
    if (!files.main.has("debug_info")) {
      return false;
    }
    binary.facts.memory_bytes += files.main.unpacked_size();
    binary.debug_info = read_dwarf(std::move(files), binary.warnings);
    return true;
  }

  std::uint64_t base = 0;
  bool is_go = false;
  std::vector<Segment> segments;
  std::vector<Range> code;

 private:
  void add_segment(const auto& command) {
    base =
        std::string_view(command.segname, sizeof "__TEXT").starts_with({"__TEXT", sizeof "__TEXT"})
            ? command.vmaddr
            : base;
    if (command.filesize > 0) {
      segments.push_back({command.fileoff, command.filesize, command.vmaddr});
    }
  }

  const MachOObjectFile& object_;
};

/// The files of the dSYM beside the binary, and of those beside the bundles that hold it.
Paths dsym_files(const Places& places) {
  Paths paths;
  for (std::string path = places.path(); !path.empty(); path.resize(path.rfind('/'))) {
    if (path == places.path() || contains(base_name(path), ".")) {
      places.within(path + ".dSYM/Contents/Resources/DWARF", paths);
    }
  }
  return paths;
}

bool add_dsym(const std::string& uuid, Binary& binary, std::vector<CodeSymbol>& symbols) {
  const auto try_file = [&](const std::string& path, const MappedFile& file) {
    for (const auto& object : slices_of(file.view())) {
      if (uuid_of(*object) == uuid) {
        const Image image(*object);
        binary.keep(file);
        image.read_symbols(symbols);
        return image.add_dwarf(file, binary);
      }
    }
    // A bundle's dSYM may hold the files of its other binaries too.
    return base_name(path) == base_name(binary.places.path()) &&
           warn_of_other_build(path, binary.warnings);
  };
  return !uuid.empty() && first_usable(dsym_files(binary.places), binary.warnings, try_file);
}

void open_slice(const MappedFile& file, std::size_t slice, Binary& binary, const Work& /*work*/) {
  const auto object = std::move(slices_of(file.view()).at(slice));
  const Image image(*object);
  std::vector<CodeSymbol> symbols;
  auto debug_map = image.read_symbols(symbols);
  const bool bounded = image.add_function_starts(binary.names, symbols);
  binary.facts.base_address = image.base;
  if (object->getHeader().filetype != MH_DSYM) {
    binary.facts.segments = image.segments;
    binary.code.file = object->getData();
  }
  if (!image.add_dwarf(file, binary) && !add_dsym(uuid_of(*object), binary, symbols)) {
    binary.debug_info = read_debug_map(std::move(debug_map), binary);
    if (image.is_go) {
      add_go_functions(binary, image.base, symbols);
    }
    if (!bounded && !binary.debug_info) {
      binary.warnings.add("unsized-symbols",
                          "it lists no function starts: if it is stripped, a symbol may also name "
                          "the functions that follow it");
    }
  }
  binary.symbols = SymbolList(std::move(symbols), image.code);
}

}  // namespace

DwarfSections dwarf_of(const MachOObjectFile& object, MappedFile file) {
  DwarfSections dwarf(std::move(file), object.isLittleEndian());
  for (const auto& section : object.sections()) {
    if (llvm::StringRef name = check(section.getName());
        name.consume_front("__") && name.contains("debug_")) {
      // A section's name is cut to 16 characters.
      dwarf.add(object.mapDebugSectionName(name), check(section.getContents()));
    }
  }
  return dwarf;
}

const Format macho_format{identify_slices, open_slice};

}  // namespace symbolicate::worker
