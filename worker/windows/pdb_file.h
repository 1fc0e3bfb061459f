#pragma once

#include <llvm/DebugInfo/CodeView/DebugSubsectionRecord.h>
#include <llvm/DebugInfo/MSF/MappedBlockStream.h>
#include <llvm/DebugInfo/PDB/Native/DbiStream.h>
#include <llvm/DebugInfo/PDB/Native/ModuleDebugStream.h>
#include <llvm/DebugInfo/PDB/Native/PDBFile.h>

#include "worker/llvm.h"
#include "worker/windows/image.h"

namespace symbolicate::worker {

/// One thread's access to a PDB, through LLVM's streams. Its `NativeSession` is not used: that
/// crashes on a call that was inlined from another module, and names gaps after their neighbours.
class PdbFile {
 public:
  /// `bytes` must outlive it.
  explicit PdbFile(std::string_view bytes);

  [[nodiscard]] llvm::pdb::PDBFile& streams() { return file_; }
  [[nodiscard]] llvm::pdb::DbiStream& modules() { return check(file_.getPDBDbiStream()); }
  [[nodiscard]] const ImageLayout& layout() const { return layout_; }

  /// Empty if that is no code.
  [[nodiscard]] Range range(unsigned section, std::uint64_t offset, std::uint64_t size) const;
  /// Nothing if the module has no symbols.
  [[nodiscard]] std::optional<llvm::pdb::ModuleDebugStreamRef> module(Index index);
  /// A string of the table that holds file and module names.
  [[nodiscard]] std::string_view string(std::uint32_t offset);

 private:
  llvm::BumpPtrAllocator allocator_;
  llvm::pdb::PDBFile file_;
  ImageLayout layout_;
};

/// Calls `use` with each subsection of a module that is of the type `Subsection`.
template <typename Subsection>
void for_each_subsection(const llvm::pdb::ModuleDebugStreamRef& module, const auto& use) {
  for (const llvm::codeview::DebugSubsectionRecord& record : module.subsections()) {
    if (Subsection subsection; record.kind() == subsection.kind()) {
      check(subsection.initialize(llvm::BinaryStreamReader(record.getRecordData())));
      use(subsection);
    }
  }
}

/// The names of functions, from the type records.
class PdbNames {
 public:
  explicit PdbNames(PdbFile& pdb) : pdb_(pdb) {}

  /// "(int, char*)"; empty if the type is unknown.
  [[nodiscard]] std::string parameters(llvm::codeview::TypeIndex function_type);
  /// The qualified name of the function that `module` knows by `id`; empty if it is unknown.
  [[nodiscard]] std::string inlinee(const llvm::pdb::ModuleDebugStreamRef& module, std::uint32_t id,
                                    bool with_parameters);

 private:
  std::uint32_t imported_id(const llvm::pdb::ModuleDebugStreamRef& module, std::uint32_t id);

  PdbFile& pdb_;
  std::map<std::string, Index> modules_by_name_;
  std::map<Index, std::map<std::uint32_t, std::uint32_t>> exports_;
};

[[nodiscard]] std::unique_ptr<UnitReader> pdb_module_reader(std::string_view bytes);

}  // namespace symbolicate::worker
