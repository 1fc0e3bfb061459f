#include "tests/support/exercise.h"

#include <array>
#include <set>
#include <stdexcept>

#include "base/bytes/szip.h"
#include "base/bytes/zip_reader.h"
#include "formats/logs/log_frame.h"
#include "formats/profiles/processed/write/writer.h"
#include "formats/profiles/reader.h"
#include "formats/symbols/symbol_file.h"
#include "model/names/stable_name.h"
#include "symbolicate/error.h"
#include "symbolicator/apply.h"
#include "symbolicator/server/request.h"
#include "tests/support/side_files.h"

namespace symbolicate::test {
namespace {

constexpr std::uint64_t limit = 4 << 20;

void promise(bool holds, const std::string& what) {
  if (!holds) {
    throw std::logic_error(what);
  }
}

template <typename Step>
bool is_accepted(Step step) {
  try {
    step();
    return true;
  } catch (const Error&) {
    return false;
  }
}

template <typename Write>
std::string text_of(Write write) {
  std::string text;
  StringSink sink(text);
  write(sink);
  sink.finish();
  return text;
}

/// Two thirds of the addresses get a function with another inlined into it.
ProfileSymbols invent_symbols(const Profile& profile) {
  std::set<std::pair<LibraryIndex, std::uint64_t>> places;
  for (const StackTable& table : profile.stack_tables) {
    for (const FrameRow& frame : table.frames) {
      if (frame.address && frame.address.value() % 3 != 0) {
        places.emplace(frame.address.library(), frame.address.value());
      }
    }
  }
  ProfileSymbols symbols(profile.libraries.size());
  for (const auto& [library, address] : places) {
    StringTable& strings = symbols[library].strings;
    const std::array frames{SymbolFrame{strings.intern("inner"), strings.intern("a.h"), 2},
                            SymbolFrame{strings.intern("f" + std::to_string(address))}};
    symbols[library].add(address, address, 1, frames);
  }
  return symbols;
}

std::vector<std::size_t> rows_by_thread(const Profile& profile) {
  std::vector<std::size_t> rows;
  rows.reserve(profile.threads.size());
  for (const Thread& thread : profile.threads) {
    rows.push_back(thread.samples.size());
  }
  return rows;
}

void exercise_sym(std::string_view bytes) {
  ThreadBudget budget;
  Scratch scratch;
  const Options options{.max_unpacked_bytes = limit};
  const SymbolContext context = make_symbol_context(options, budget, scratch);
  const SearchResult result = open_symbol_file(file_in_memory("t.sym", bytes), {}, context);
  if (const auto* const found = std::get_if<Found>(&result)) {
    std::vector<std::uint64_t> addresses;
    for (std::uint64_t address = 0; address < 0x3000; address += 13) {
      addresses.push_back(address);
    }
    addresses.push_back(~std::uint64_t{0});
    Symbols symbols;
    is_accepted([&] { symbols = found->table->lookup(addresses); });
    for (const Symbol& symbol : symbols.found) {
      promise(symbol.function_start <= symbol.address && symbol.frame_count > 0 &&
                  (symbol.function_size == 0 ||
                   symbol.address - symbol.function_start < symbol.function_size),
              "an address lies in its function");
    }
  }
}

void exercise_szip(std::string_view bytes) {
  is_accepted([&] {
    PeekStream content(decode_szip(stream_of(bytes)), limit);
    return read_all(content);
  });
}

void exercise_zip(std::string_view bytes) {
  is_accepted([&] {
    for (const FileRef& member : list_zip(file_in_memory("t.zip", bytes), limit).members) {
      is_accepted([&] { return read_all(*unpack(member.open(), limit)); });
    }
  });
}

void exercise_request(std::string_view bytes) {
  for (const ApiVersion version : {ApiVersion::v4, ApiVersion::v5}) {
    is_accepted([&] {
      for (const server::RequestJob& job : server::parse_request(version, bytes)) {
        for (const server::RequestFrame& frame : job.frames) {
          promise(frame.module == no_index || frame.module < job.modules.size(),
                  "a frame's module is in its job");
        }
      }
    });
  }
}

void exercise_name(std::string_view bytes) {
  promise(stable_name(bytes).size() < 4 * limit, "a name stays small");
}

void exercise_log(std::string_view line) {
  std::vector<logs::NamedFrame> frames;
  for (const logs::LogFrame& frame : logs::find_frames(line)) {
    frames.push_back({frame});
  }
  std::string written;
  logs::write_named_line(line, frames, written);
  promise(written == line, "a line without names stays as it is");
  for (logs::NamedFrame& named : frames) {
    named.names = {{{"inner", "a.h", 2}, 3}, {{"outer"}}};
  }
  logs::write_named_line(line, frames, written);
}

constexpr std::array all{
    Exercise{"profile", [](std::string_view bytes) { exercise_profile(bytes); }},
    Exercise{"sym", exercise_sym},
    Exercise{"szip", exercise_szip},
    Exercise{"zip", exercise_zip},
    Exercise{"request", exercise_request},
    Exercise{"log", exercise_log},
    Exercise{"side", exercise_side_files},
    Exercise{"name", exercise_name},
};

}  // namespace

bool exercise_profile(std::string_view bytes) {
  ThreadBudget budget;
  const Options options{.max_unpacked_bytes = limit};
  std::optional<Profile> profile;
  is_accepted([&] { profile = read_profile(stream_of(bytes), {options, budget, true}); });
  if (!profile) {
    return false;
  }
  const ProfileSymbols symbols = invent_symbols(*profile);
  apply_symbols(symbols, *profile, budget);
  if (profile->rewriter) {
    is_accepted([&] { text_of([&](Sink& out) { profile->rewriter->write(symbols, out); }); });
  }

  const std::string written =
      text_of([&](Sink& out) { write_processed(*profile, {{}, symbols, budget, ""}, out); });
  std::optional<Profile> again;
  try {
    again = read_profile(stream_of(written), {Options{}, budget});
  } catch (const Error& error) {
    promise(false, std::string("our output can be read: ") + error.what());
  }
  promise(again && rows_by_thread(*again) == rows_by_thread(*profile), "samples are kept");
  return true;
}

std::span<const Exercise> exercises() { return all; }

}  // namespace symbolicate::test
