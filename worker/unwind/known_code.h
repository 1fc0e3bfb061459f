#pragma once

#include "worker/elf/elf_file.h"
#include "worker/unwind/rule_list.h"

/// Rules for the code that linkers, loaders and kernels write without a table.
namespace symbolicate::worker {

/// The stubs of the PLT, and the loader's entry point.
void add_linker_rules(const ElfFile& elf, Range wanted, RuleList& list);
/// The trampolines to which signal handlers return. They are known by their instructions, since
/// their tables are absent (musl, Arm's vDSO) or those of a plain function (Go).
void add_signal_rules(const ElfFile& elf, Range wanted, RuleList& list);

}  // namespace symbolicate::worker
