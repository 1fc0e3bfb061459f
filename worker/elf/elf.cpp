#include <array>

#include "base/bytes/inflate.h"
#include "base/bytes/xz.h"
#include "base/errors.h"
#include "base/text.h"
#include "formats/symbols/native/build_id.h"
#include "model/identity.h"
#include "symbolicate/error.h"
#include "worker/binary.h"
#include "worker/dwarf/dwarf.h"
#include "worker/elf/elf_file.h"
#include "worker/go/go.h"
#include "worker/unwind/frame_tables.h"

namespace symbolicate::worker {
namespace {

constexpr std::size_t id_size = 16;

/// The debug id whose bytes, as they lie in a file, are these.
std::string debug_id_of(std::string id, bool little_endian) {
  id.resize(2 * id_size, '0');
  return little_endian ? debug_id_of_build_id(id) : normal_debug_id(id);
}

/// What stands in for a build id: the start of the code, folded into 16 bytes.
std::string hash_of_code(std::string_view code) {
  constexpr std::size_t hashed_size = 4096;
  std::string hash(id_size, '\0');
  for (std::size_t i = 0; i < std::min(code.size(), hashed_size); ++i) {
    hash[i % id_size] = static_cast<char>(hash[i % id_size] ^ code[i]);
  }
  return hex_of_bytes(hash);
}

/// In hex, as pprof's profiles have it. Before Go 1.24 a Go program has no other.
std::string go_build_id(const ElfFile& elf) {
  constexpr std::size_t header_size = 16;
  const std::string_view note = elf.section(".note.go.buildid").bytes;
  const std::string_view id = note.substr(std::min(header_size, note.size()));
  // Builds that must be reproducible give all programs one word, such as "redacted".
  return contains(id, "/") ? hex_of_bytes(id.substr(0, id.find('\0'))) : "";
}

std::vector<protocol::Slice> identify(std::string_view bytes) {
  const ElfFile elf(bytes);
  protocol::Slice slice{
      .os = "Linux", .arch = elf.arch, .code_id = elf.build_id, .name = elf.soname};
  if (!elf.build_id.empty()) {
    slice.debug_id = debug_id_of_build_id(elf.build_id);
    slice.other_debug_id = debug_id_of(elf.build_id, elf.little_endian);
  } else if (const std::string_view text = elf.section(".text").bytes; !text.empty()) {
    slice.debug_id = debug_id_of_build_id(hash_of_code(text));
    // Breakpad hashes whole blocks, and so runs past the end of a short section.
    const auto blocks = bytes.substr(static_cast<std::size_t>(text.data() - bytes.data()),
                                     (text.size() + id_size - 1) / id_size * id_size);
    slice.other_debug_id = debug_id_of_build_id(hash_of_code(blocks));
  }
  if (slice.code_id.empty()) {
    slice.code_id = go_build_id(elf);
  }
  return {slice};
}

/// An ELF file, and where it lies.
struct Located {
  ElfFile elf;
  MappedFile file;
  Places places;
};

/// The separate debug file, by the build id or the debug link.
std::optional<Located> find_debug_file(const ElfFile& elf, Binary& binary) {
  const Places& places = binary.places;
  Paths paths;
  if (!elf.build_id.empty()) {
    places.in_system(build_id_debug_path(elf.build_id), paths);
    places.beside(std::string(base_name(places.path())) + ".dbg", paths);
    places.beside(std::string(base_name(places.path())) + ".debug", paths);
  }
  const std::string_view link = elf.section(".gnu_debuglink").bytes;
  const std::string name(link.substr(0, link.find('\0')));
  const bool linked = is_safe_file_name(name) && link.size() > name.size() + 4;
  if (linked) {
    places.beside(name, paths);
    places.beside(".debug/" + name, paths);
    places.in_system("/usr/lib/debug" + places.folder() + "/" + name, paths);
  }
  // The link may name the binary itself, when the debug file of that name is in another folder.
  Paths own;
  places.beside(base_name(places.path()), own);
  std::erase_if(paths, [&](const std::string& path) { return !own.empty() && path == own[0]; });

  const auto has_linked_checksum = [&](std::string_view bytes) {
    std::string stated(link.substr(link.size() - 4));
    if (elf.little_endian) {
      std::ranges::reverse(stated);
    }
    return parse_hex(hex_of_bytes(stated)) == update_crc32(0, bytes);
  };
  std::optional<Located> found;
  first_usable(paths, binary.warnings, [&](const std::string& path, const MappedFile& file) {
    ElfFile debug(file.view());
    const bool by_id = !elf.build_id.empty() && !debug.build_id.empty();
    if (by_id ? debug.build_id != elf.build_id : !linked || !has_linked_checksum(file.view())) {
      return warn_of_other_build(path, binary.warnings);
    }
    found.emplace(Located{std::move(debug), file, places.around(path)});
    return true;
  });
  return found;
}

/// The file in which dwz has put what several debug files had in common.
std::optional<DwarfSections> find_supplement(const Located& debug, Binary& binary) {
  std::string_view link = debug.elf.section(".gnu_debugaltlink").bytes;
  if (link.empty()) {
    return std::nullopt;
  }
  const std::string name(take_until(link, '\0'));
  const std::string build_id = hex_of_bytes(link);
  Paths paths;
  if (!binary.source.supplement.empty()) {
    paths.push_back(binary.source.supplement);
  }
  debug.places.recorded(name, paths);
  debug.places.in_system(build_id_debug_path(build_id), paths);
  std::optional<DwarfSections> found;
  first_usable(paths, binary.warnings, [&](const std::string& /*path*/, const MappedFile& file) {
    if (const ElfFile elf(file.view()); elf.build_id == build_id) {
      found = elf.dwarf(file);
    }
    return found.has_value();
  });
  if (!found) {
    binary.facts.missing_supplement = build_id;
    binary.warnings.add("missing-debug-file", "names of inlined functions are lost: the dwz file " +
                                                  name + " (build id " + build_id +
                                                  ") was not found");
  }
  return found;
}

/// Each unit's id tells later which of these is of the right build.
std::vector<DwarfSections> split_files(const Paths& paths, Warnings& warnings) {
  std::vector<DwarfSections> files;
  first_usable(paths, warnings, [&](const std::string& /*path*/, const MappedFile& file) {
    files.push_back(ElfFile(file.view()).dwarf(file));
    return false;
  });
  return files;
}

void add_dwarf(const Located& debug, Binary& binary) {
  DwarfFiles files{debug.elf.dwarf(debug.file), debug.elf.base, debug.elf.code};
  if (!files.main.has("debug_info")) {
    return;
  }
  files.supplement = find_supplement(debug, binary);
  Paths packages;
  for (const Places* places : std::array<const Places*, 2>{&binary.places, &debug.places}) {
    places->beside(std::string(base_name(places->path())) + ".dwp", packages);
  }
  files.packages = split_files(packages, binary.warnings);
  if (files.main.has("debug_info.dwo")) {
    files.packages.push_back(files.main);
  }
  files.find_split_unit = [&binary, places = debug.places](const std::string& path) {
    Paths paths;
    places.recorded(path, paths);
    binary.places.recorded(path, paths);
    return split_files(paths, binary.warnings);
  };
  binary.facts.memory_bytes +=
      files.main.unpacked_size() + (files.supplement ? files.supplement->unpacked_size() : 0);
  binary.debug_info = read_dwarf(std::move(files), binary.warnings);
}

/// MiniDebugInfo: a packed ELF file with the symbols that are not exported.
void add_packed_symbols(const ElfFile& elf, Binary& binary, const Work& work,
                        std::vector<CodeSymbol>& symbols) {
  if (const std::string_view packed = elf.section(".gnu_debugdata").bytes; !packed.empty()) {
    try {
      PeekStream stream(decode_xz(stream_of(packed)), work.max_unpacked_bytes);
      const ElfFile inner(binary.keep(read_all(stream)).view());
      const std::size_t first = symbols.size();
      inner.add_symbols(symbols);
      // Some tools leave its program headers out, and with them the base.
      for (CodeSymbol& symbol : std::span(symbols).subspan(first)) {
        symbol.address += inner.base - elf.base;
      }
    } catch (const Error& error) {
      rethrow_if_fatal();
      binary.warnings.add("damaged-debug-info", std::string(".gnu_debugdata: ") + error.what());
    }
  }
}

/// What unwinding and disassembly need. `debug` is `own` if there is no separate debug file.
void add_code(const Located& own, const Located& debug, Binary& binary) {
  constexpr auto use = DwarfSections::Use::unwinding;
  DwarfSections frames = own.elf.dwarf(own.file, use);
  binary.frames = std::make_shared<FrameTables>(
      own.elf, frames.has("debug_frame") ? std::move(frames) : debug.elf.dwarf(debug.file, use));
  binary.code.little_endian = own.elf.little_endian;
  if (own.elf.arch.starts_with("arm")) {
    binary.code.add_kinds = debug.elf.add_code_kinds;
  }
}

void open(const MappedFile& file, std::size_t /*slice*/, Binary& binary, const Work& work) {
  const Located own{ElfFile(file.view()), file, binary.places};
  const ElfFile& elf = own.elf;
  if (!elf.is_loadable) {
    throw Error("it is an object file, whose addresses are not final: use what it was linked into");
  }
  std::vector<CodeSymbol> symbols;
  elf.add_symbols(symbols);
  const auto debug =
      elf.dwarf(file).has("debug_info") ? std::nullopt : find_debug_file(elf, binary);
  if (debug) {
    binary.keep(debug->file);
    debug->elf.add_symbols(symbols);
  } else {
    add_packed_symbols(elf, binary, work, symbols);
  }
  bound_by_unwind_tables(elf, symbols);
  add_stubs(elf, binary.names, symbols);
  binary.facts.segments = elf.segments;
  binary.facts.code_segments = elf.code_segments;
  binary.facts.base_address = elf.base;
  add_dwarf(debug ? *debug : own, binary);
  add_code(own, debug ? *debug : own, binary);
  if (!elf.section(".go.buildinfo").bytes.empty() || !elf.section(".gopclntab").bytes.empty()) {
    add_go_functions(binary, elf.base, symbols);
  }
  binary.symbols = SymbolList(std::move(symbols), elf.code);
}

}  // namespace

const Format elf_format{identify, open};

}  // namespace symbolicate::worker
