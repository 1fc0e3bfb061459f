#include "worker/binary.h"

#include "base/errors.h"

namespace symbolicate::worker {
namespace {

/// The library sends only files that begin as one of these does.
const Format& format_of(std::string_view bytes) {
  return bytes.starts_with("\177ELF")     ? elf_format
         : bytes.starts_with("MZ")        ? pe_format
         : bytes.starts_with("Microsoft") ? pdb_format
                                          : macho_format;
}

}  // namespace

std::vector<protocol::Slice> identify_file(const MappedFile& file) {
  return format_of(file.view()).identify(file.view());
}

std::unique_ptr<Binary> open_binary(const MappedFile& file, const protocol::Source& source,
                                    const Work& work) {
  auto binary = std::make_unique<Binary>(source);
  binary->keep(file);
  const Format& format = format_of(file.view());
  const auto slices = format.identify(file.view());
  const auto slice = std::ranges::find(slices, source.debug_id, &protocol::Slice::debug_id);
  if (slice == slices.end()) {
    throw Error("it was overwritten with another build while it was in use");
  }
  binary->code = {.arch = slice->arch, .file = file.view()};
  format.open(file, static_cast<std::size_t>(slice - slices.begin()), *binary, work);
  binary->facts.has_debug_info = binary->debug_info != nullptr;
  // A PDB is the one debug file that tells the layout.
  binary->facts.has_code = !binary->facts.segments.empty() && &format != &pdb_format;
  binary->facts.memory_bytes +=
      binary->symbols.functions().size() * (sizeof(SymbolList::Function) + sizeof(CodeSymbol));
  return binary;
}

bool first_usable(
    const Paths& paths, Warnings& warnings,
    const std::function<bool(const std::string& path, const MappedFile& file)>& try_file) {
  return std::ranges::any_of(paths, [&](const std::string& path) {
    try {
      return try_file(path, MappedFile(File::open_regular(path)));
    } catch (const Error& error) {
      rethrow_if_fatal();
      warnings.add("damaged-debug-file", path + ": " + error.what());
      return false;
    }
  });
}

bool warn_of_other_build(const std::string& path, Warnings& warnings) {
  warnings.add("stale-debug-file", path + " is of another build, and was not used");
  return false;
}

}  // namespace symbolicate::worker
