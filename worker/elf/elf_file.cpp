#include "worker/elf/elf_file.h"

#include <llvm/Object/ELF.h>
#include <llvm/Support/ARMAttributeParser.h>
#include <llvm/Support/DataExtractor.h>

#include "base/text.h"
#include "formats/symbols/native/build_id.h"
#include "worker/llvm.h"

namespace symbolicate::worker {
namespace {

using namespace llvm::ELF;

std::string_view text_at(llvm::StringRef table, std::uint64_t offset) {
  return table.substr(offset).split('\0').first;
}

/// Reads a file of one class and byte order.
template <typename Layout>
class Reader {
 public:
  explicit Reader(std::string_view bytes)
      : bytes_(bytes), file_(check(llvm::object::ELFFile<Layout>::create(bytes))) {}

  void fill(ElfFile& elf) {
    elf.machine = file_.getHeader().e_machine;
    read_segments(elf);
    elf.entry_point = file_.getHeader().e_entry - base_;
    read_sections(elf);
    elf.code = flatten(elf.code);
    read_dynamic(elf);
    elf.add_symbols = [*this](std::vector<CodeSymbol>& symbols) { add_symbols(symbols); };
    elf.add_code_kinds = [*this](CodeKinds& kinds) { add_code_kinds(kinds); };
    elf.imports = [*this] { return imports(); };
  }

 private:
  using Symbols = typename Layout::SymRange;

  void read_segments(ElfFile& elf) {
    bool offsets_hold = true;
    for (const auto& header : check(file_.program_headers())) {
      if (header.p_type == PT_NOTE && elf.build_id.empty()) {
        elf.build_id =
            build_id_in_notes(bytes_.substr(header.p_offset, header.p_filesz), elf.little_endian);
      } else if (header.p_type == PT_GNU_EH_FRAME) {
        elf.frame_index = {header.p_vaddr - base_, header.p_vaddr - base_ + header.p_filesz};
      } else if (header.p_type == PT_LOAD) {
        base_ = elf.base = std::exchange(elf.is_loadable, true) ? elf.base : header.p_vaddr;
        const std::uint64_t address = header.p_vaddr - base_;
        elf.segments.push_back({header.p_offset, header.p_filesz, address});
        if ((header.p_flags & PF_X) != 0) {
          elf.code.push_back({address, address + header.p_memsz});
          elf.code_segments.push_back({address, address + header.p_memsz});
          // objcopy empties the segments of a debug file, and moves them.
          offsets_hold &= header.p_filesz == header.p_memsz || (header.p_flags & PF_W) != 0;
        }
      }
    }
    elf.segments.resize(offsets_hold ? elf.segments.size() : 0);
  }

  void read_sections(ElfFile& elf) {
    const auto headers = check(file_.sections());
    if (headers.empty()) {
      return;
    }
    const llvm::StringRef names = check(file_.getSectionStringTable(headers));
    elf.code.clear();
    for (const auto& header : headers) {
      const auto bytes = header.sh_type == SHT_NOBITS
                             ? llvm::StringRef()
                             : llvm::toStringRef(check(file_.getSectionContents(header)));
      const std::uint64_t address = header.sh_addr - base_;
      elf.sections.push_back(
          {text_at(names, header.sh_name), header.sh_type, header.sh_flags, address, bytes});
      if ((header.sh_flags & SHF_EXECINSTR) != 0) {
        elf.code.push_back({address, address + header.sh_size});
      }
      if (header.sh_type == SHT_NOTE && elf.build_id.empty()) {
        elf.build_id = build_id_in_notes(bytes, elf.little_endian);
      }
    }
  }

  /// The rest of the file from where `address` is loaded.
  [[nodiscard]] llvm::StringRef loaded_at(std::uint64_t address) const {
    const auto* start = reinterpret_cast<const char*>(or_empty(file_.toMappedAddr(address)));
    return start == nullptr ? "" : bytes_.substr(static_cast<std::size_t>(start - bytes_.data()));
  }

  /// What the loader sees, which is all there is of a file without section headers.
  void read_dynamic(ElfFile& elf) {
    if (!elf.sections.empty() && elf.section(".dynamic").bytes.empty()) {
      return;
    }
    std::map<std::int64_t, std::uint64_t> values;
    for (const auto& entry : or_empty(file_.dynamicEntries())) {
      values.try_emplace(entry.getTag(), entry.getVal());
    }
    if (!values.contains(DT_STRTAB) || !values.contains(DT_SYMTAB)) {
      return;
    }
    loader_names_ = loaded_at(values[DT_STRTAB]);
    elf.soname = values.contains(DT_SONAME) ? text_at(loader_names_, values[DT_SONAME]) : "";
    if (elf.sections.empty()) {
      const llvm::StringRef table = loaded_at(values[DT_SYMTAB]);
      loader_symbols_ = {reinterpret_cast<const typename Layout::Sym*>(table.data()),
                         std::min<std::size_t>(or_empty(file_.getDynSymtabSize()),
                                               table.size() / sizeof(typename Layout::Sym))};
    }
  }

  void for_each_table(const std::function<void(Symbols, llvm::StringRef names)>& use) const {
    use(loader_symbols_, loader_names_);
    for (const auto& header : check(file_.sections())) {
      if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM) {
        use(check(file_.symbols(&header)), check(file_.getStringTableForSymtab(header)));
      }
    }
  }

  void add_symbols(std::vector<CodeSymbol>& symbols) const {
    for_each_table([&](Symbols table, llvm::StringRef names) { add_table(table, names, symbols); });
  }

  /// Arm's labels "$a", "$t", "$x" and "$d" tell, and else the lowest bit of a function's address.
  void add_code_kinds(CodeKinds& kinds) const {
    const bool arm = file_.getHeader().e_machine == EM_ARM;
    for_each_table([&](Symbols table, llvm::StringRef names) {
      for (const auto& symbol : table) {
        const std::string_view label = text_at(names, symbol.st_name).substr(0, 2);
        if (symbol.getType() == STT_NOTYPE && label.starts_with('$')) {
          kinds[symbol.st_value - base_] = label == "$d"   ? CodeKind::data
                                           : label == "$t" ? CodeKind::thumb
                                                           : CodeKind::plain;
        } else if (symbol.getType() == STT_FUNC && !symbol.isUndefined()) {
          const bool thumb = arm && (symbol.st_value & 1) != 0;
          kinds.try_emplace(symbol.st_value - base_ - (thumb ? 1 : 0),
                            thumb ? CodeKind::thumb : CodeKind::plain);
        }
      }
    });
  }

  void add_table(Symbols table, llvm::StringRef names, std::vector<CodeSymbol>& symbols) const {
    // On 32-bit Arm the lowest bit marks Thumb code.
    const std::uint64_t mask = ~std::uint64_t{file_.getHeader().e_machine == EM_ARM};
    for (const auto& symbol : table) {
      const unsigned type = symbol.getType();
      if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE) ||
          symbol.isUndefined() || symbol.isAbsolute()) {
        continue;
      }
      std::string_view name = text_at(names, symbol.st_name);
      const bool local = symbol.getBinding() == STB_LOCAL;
      const bool is_label = type == STT_NOTYPE && symbol.st_size == 0;
      // A local label, such as Arm's "$t", lies within a function.
      if (is_label && local) {
        continue;
      }
      // An exported one is a function in assembly, unless it is a marker like "__start_x".
      // Two of those are kept, since perf records by them where the kernel lay.
      name = is_label && name.starts_with('_') && name != "_text" && name != "_stext" ? "" : name;
      // An indirect function's address is that of its resolver, which has a name of its own.
      const Rank rank = type == STT_GNU_IFUNC || is_label ? Rank::last_resort
                        : local                           ? Rank::local
                        : symbol.getBinding() == STB_WEAK ? Rank::weak
                                                          : Rank::global;
      symbols.push_back({(symbol.st_value & mask) - base_, symbol.st_size, name, rank});
    }
  }

  [[nodiscard]] std::map<std::uint64_t, std::string_view> imports() const {
    std::map<std::uint64_t, std::string_view> slots;
    const auto headers = check(file_.sections());
    for (const auto& header : headers) {
      if (header.sh_type != SHT_RELA || header.sh_link >= headers.size() ||
          or_empty(file_.getSectionName(header)) != ".rela.plt") {
        continue;
      }
      const Symbols table = or_empty(file_.symbols(&headers[header.sh_link]));
      for (const auto& relocation : or_empty(file_.relas(header))) {
        if (const std::uint32_t index = relocation.getSymbol(false);
            index > 0 && index < table.size()) {
          slots[relocation.r_offset - base_] = text_at(loader_names_, table[index].st_name);
        }
      }
    }
    return slots;
  }

  llvm::StringRef bytes_;
  llvm::object::ELFFile<Layout> file_;
  std::uint64_t base_ = 0;
  Symbols loader_symbols_;
  llvm::StringRef loader_names_;
};

/// Android's two 32-bit Arm ABIs differ only in this attribute.
std::string arm_version(const ElfFile& elf) {
  const std::string_view bytes = elf.section(".ARM.attributes").bytes;
  llvm::ARMAttributeParser attributes;
  const auto order = elf.little_endian ? llvm::endianness::little : llvm::endianness::big;
  if (bytes.empty() ||
      llvm::errorToBool(attributes.parse(llvm::arrayRefFromStringRef(bytes), order))) {
    return "arm";
  }
  const auto version = attributes.getAttributeValue(llvm::ARMBuildAttrs::CPU_arch);
  return !version ? "arm" : *version < llvm::ARMBuildAttrs::v7 ? "armv5" : "armv7";
}

std::string arch_of(const ElfFile& elf) {
  switch (elf.machine) {
    case EM_386:
      return "x86";
    case EM_X86_64:
      return "x86_64";
    case EM_ARM:
      return arm_version(elf);
    case EM_AARCH64:
      return "arm64";
    default:
      return to_lower(convertEMachineToArchName(elf.machine));
  }
}

}  // namespace

ElfFile::ElfFile(std::string_view bytes) : contents(bytes) {
  if (!bytes.starts_with("\177ELF") || bytes.size() < EI_NIDENT) {
    throw Error("it has no whole ELF header");
  }
  is_64_bit = bytes[EI_CLASS] == ELFCLASS64;
  little_endian = bytes[EI_DATA] == ELFDATA2LSB;
  using namespace llvm::object;
  if (little_endian) {
    is_64_bit ? Reader<ELF64LE>(bytes).fill(*this) : Reader<ELF32LE>(bytes).fill(*this);
  } else {
    is_64_bit ? Reader<ELF64BE>(bytes).fill(*this) : Reader<ELF32BE>(bytes).fill(*this);
  }
  arch = arch_of(*this);
}

ElfFile::Section ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(sections, name, &Section::name);
  return found == sections.end() ? Section{} : *found;
}

DwarfSections ElfFile::dwarf(MappedFile file, DwarfSections::Use use) const {
  using Packing = DwarfSections::Packing;
  DwarfSections dwarf(std::move(file), little_endian, use);
  for (const Section& section : sections) {
    std::string_view name = section.name;
    const llvm::StringRef bytes = section.bytes;
    if (consume_prefix(name, ".") && (section.flags & SHF_COMPRESSED) != 0) {
      // Three words: the method, the size and the alignment.
      const std::uint8_t word = is_64_bit ? 8 : 4;
      const llvm::DataExtractor header(bytes, little_endian, word);
      std::uint64_t offset = 0;
      const bool zstd = header.getU32(&offset) == ELFCOMPRESS_ZSTD;
      offset = word;
      dwarf.add(name, bytes.substr(std::size_t{3} * word), zstd ? Packing::zstd : Packing::zlib,
                header.getAddress(&offset));
    } else {
      dwarf.add(name, bytes);
    }
  }
  return dwarf;
}

}  // namespace symbolicate::worker
