#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/symbol_table.h"

/// What the library and its worker say to each other. The library sends one request at a time. The
/// worker answers with any number of `progress` and `part` packets, then `done` or a failure.
namespace symbolicate::protocol {

/// The worker's one argument, which names the release. It refuses any other.
extern const std::string_view version_argument;
inline constexpr int wrong_version_exit_code = 2;

/// All that it takes to open a table. Each request repeats it, so a new worker can take over.
struct Source {
  std::string path{};      ///< Where its companions may be; empty for a mere copy.
  std::string debug_id{};  ///< Of the slice, as the worker gave it.
  bool system = false;     ///< Whether they may lie in the system's folders.
  std::string sysroot{};
  std::string supplement{};  ///< The dwz file, if the library has fetched it.

  void fields(auto& each) { each(path, debug_id, system, sysroot, supplement); }
};

/// One module in a file; a fat file has several.
struct Slice {
  std::string os{};  ///< As Breakpad spells it.
  std::string arch{};
  std::string debug_id{};
  std::string other_debug_id{};  ///< What Breakpad computes, where that differs.
  std::string code_id{};
  std::string debug_name{};  ///< If the file tells, like `name`.
  std::string name{};

  void fields(auto& each) { each(os, arch, debug_id, other_debug_id, code_id, debug_name, name); }
};

struct Opened {
  bool has_debug_info = false;
  bool has_code = false;  ///< It is the binary itself, and not a debug file.
  std::vector<Segment> segments{};
  std::vector<CodeRange> code_segments{};
  std::uint64_t memory_bytes = 0;
  std::optional<std::uint64_t> base_address{};
  std::string missing_supplement{};  ///< The build id of a dwz file that was not found.

  void fields(auto& each) {
    each(has_debug_info, has_code, segments, code_segments, memory_bytes, base_address,
         missing_supplement);
  }
};

/// Continues the tables of the parts before it.
struct LookupPart {
  std::vector<std::string> strings{};
  std::vector<SymbolFrame> frames{};
  std::vector<Symbol> found{};

  void fields(auto& each) { each(strings, frames, found); }
};

// Each question names the type of the parts of its answer. To add one, define it here, append it to
// `Question`, give it an overload in worker/answers.h, and ask it with `NativeTable::ask`.

/// The modules in the file.
struct Identify {
  using Part = std::vector<Slice>;
};

/// Unpacks a cabinet. The answer has no parts.
struct Extract {
  std::string to{};

  void fields(auto& each) { each(to); }
};

struct Open {
  using Part = Opened;
};

/// Whether a new search for the table's companions would find the very same files.
struct IsCurrent {
  using Part = bool;
};

struct Lookup {
  using Part = LookupPart;
  std::vector<std::uint64_t> addresses{};  ///< Rising and distinct.

  void fields(auto& each) { each(addresses); }
};

struct RegionAround {
  using Part = CodeRegion;
  std::uint64_t address = 0;
};

/// Where a function begins. The answer has no parts unless exactly one has the name.
struct AddressOf {
  using Part = std::uint64_t;
  std::string name{};

  void fields(auto& each) { each(name); }
};

/// The records of a Breakpad file that follow its header.
struct Dump {
  using Part = std::string_view;
};

/// The answer has no parts if the tables are damaged.
struct Unwind {
  using Part = UnwindRules;
  std::uint64_t block = 0;
};

struct Disassemble {
  using Part = Disassembly;
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  AssemblySyntax syntax{};
};

using Question = std::variant<Identify, Open, Lookup, AddressOf, Dump, Extract, IsCurrent, Unwind,
                              Disassemble, RegionAround>;

struct Request {
  Question question{};
  Source source{};
  std::uint64_t table = 0;
  std::uint32_t threads = 1;
  std::uint64_t max_unpacked_bytes = 0;

  void fields(auto& each) { each(question, source, table, threads, max_unpacked_bytes); }
};

}  // namespace symbolicate::protocol
