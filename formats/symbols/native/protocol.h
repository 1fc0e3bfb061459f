#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/symbol_table.h"

/// What the library and its worker say to each other. The library sends one request at a time. The
/// worker answers with any number of `progress` and `part` packets, then `done` or `failed`.
namespace symbolicate::protocol {

/// The worker's one argument. It refuses any other, since it may be of another release.
inline constexpr std::string_view version_argument = "--protocol=1";
inline constexpr int wrong_version_exit_code = 2;

enum class PacketKind : std::uint32_t {
  request,   ///< A Request, with the descriptor of the file that it is about.
  close,     ///< A table's number. It has no answer.
  progress,  ///< Empty: the worker is still getting on.
  part,      ///< A part of the answer.
  done,      ///< The table's warnings so far.
  failed,    ///< The text of an error.
};

/// Each is listed with what its parts hold.
enum class Action : std::uint32_t {
  identify,    ///< The file's Slices.
  open,        ///< Opened.
  lookup,      ///< A LookupPart each.
  address_of,  ///< No address or one, in a vector.
  dump,        ///< The records of a Breakpad file that follow its header, as text.
  extract,     ///< Nothing. The file is a cabinet, and is unpacked to the path in `text`.
};

/// All that it takes to open a table. Each request repeats it, so a new worker can take over.
struct Source {
  std::string path{};      ///< Where its companions may be; empty for a mere copy.
  std::string debug_id{};  ///< Of the slice, as the worker gave it.
  bool system = false;     ///< Whether they may lie in the system's folders.
  std::string sysroot{};
  std::string supplement{};  ///< The dwz file, if the library has fetched it.

  void fields(auto& each) { each(path, debug_id, system, sysroot, supplement); }
};

struct Request {
  Action action{};
  std::uint64_t table = 0;
  Source source{};
  std::vector<std::uint64_t> addresses{};
  std::string text{};
  std::uint32_t threads = 1;
  std::uint64_t max_unpacked_bytes = 0;

  void fields(auto& each) {
    each(action, table, source, addresses, text, threads, max_unpacked_bytes);
  }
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
  std::vector<Segment> segments{};
  std::uint64_t memory_bytes = 0;
  std::string missing_supplement{};  ///< The build id of a dwz file that was not found.

  void fields(auto& each) { each(has_debug_info, segments, memory_bytes, missing_supplement); }
};

/// Continues the tables of the parts before it.
struct LookupPart {
  std::vector<std::string> strings{};
  std::vector<SymbolFrame> frames{};
  std::vector<Symbol> found{};

  void fields(auto& each) { each(strings, frames, found); }
};

struct Packet {
  PacketKind kind{};
  std::string bytes{};
  int descriptor = -1;  ///< The receiver closes it.
};

/// False if the other side has gone.
bool send_packet(int socket, PacketKind kind, std::string_view bytes, int descriptor = -1);
/// Likewise. `await` is called before each read, and returns once there is something to read.
bool receive_packet(int socket, Packet& packet, const std::function<void()>& await);

}  // namespace symbolicate::protocol
