#include "formats/symbols/native/native_table.h"

#include <algorithm>

#include "base/errors.h"
#include "base/text.h"
#include "formats/symbols/native/sysroot.h"

namespace symbolicate {
namespace {

/// How much of its earlier answers one table remembers.
constexpr std::size_t max_known_bytes = std::size_t{16} << 20;
constexpr std::size_t bytes_per_known_address = 48;

std::size_t size_of(const Symbols& symbols) {
  std::size_t bytes =
      symbols.frames.size() * sizeof(SymbolFrame) + symbols.found.size() * sizeof(Symbol);
  for (const std::string_view text : symbols.strings) {
    bytes += text.size() + sizeof(std::string_view);
  }
  return bytes;
}

/// Joins the parts of an answer, trusting none of its indices.
class AnswerReader {
 public:
  void read(const protocol::LookupPart& part) {
    for (const std::string& text : part.strings) {
      strings_.push_back(symbols.strings.intern(text));
    }
    for (const SymbolFrame& frame : part.frames) {
      check(frame.function < strings_.size() &&
            (frame.file == no_index || frame.file < strings_.size()));
      symbols.frames.push_back({strings_[frame.function],
                                frame.file == no_index ? no_index : strings_[frame.file],
                                frame.line, frame.column});
    }
    for (const Symbol& symbol : part.found) {
      check(symbol.frame_count > 0 &&
            std::size_t{symbol.first_frame} + symbol.frame_count <= symbols.frames.size());
      symbols.found.push_back(symbol);
    }
  }

  Symbols symbols;

 private:
  static void check(bool holds) {
    if (!holds) {
      throw Error("the worker's answer is garbled");
    }
  }

  std::vector<Index> strings_;  ///< Two mangled names may be one name here.
};

}  // namespace

NativeTable::NativeTable(WorkerPool& pool, std::unique_ptr<HeldFile> file,
                         const protocol::Slice& slice, ModuleId id, const Options& options,
                         const Fetch& fetch)
    : pool_(pool),
      file_(std::move(file)),
      os_(slice.os),
      source_{file_->path(), slice.debug_id, options.system, real_path(options.sysroot)} {
  protocol::Opened opened = open();
  if (!opened.missing_supplement.empty() && fetch) {
    if (const auto supplement = fetch(opened.missing_supplement)) {
      source_.supplement = real_path(*supplement);
      opened = open();
    }
  }
  has_code_ = opened.has_code;
  info_ = {std::move(id),
           opened.has_debug_info,
           std::move(opened.segments),
           opened.memory_bytes + std::min<std::uint64_t>(max_known_bytes, opened.memory_bytes),
           file_->scratch_bytes(),
           opened.base_address,
           std::move(opened.code_segments)};
}

protocol::Opened NativeTable::open() const {
  seat_.emplace(pool_);
  protocol::Opened opened;
  ask(protocol::Open{}, [&](protocol::Opened part) { opened = std::move(part); });
  return opened;
}

void NativeTable::send(protocol::Question question, const PartHandler& on_part) const {
  if (!failure_.empty()) {
    throw Error(failure_);
  }
  try {
    file_->use([&](const File& file) {
      warnings_ = seat_->ask({std::move(question), source_}, file, on_part);
    });
  } catch (const Error& error) {
    rethrow_if_fatal();
    failure_ = error.what();
    throw;
  }
}

Symbols NativeTable::ask_about(std::vector<std::uint64_t> addresses) const {
  AnswerReader reader;
  ask(protocol::Lookup{std::move(addresses)},
      [&](const protocol::LookupPart& part) { reader.read(part); });
  return std::move(reader.symbols);
}

Index NativeTable::find_known(std::uint64_t address) const {
  return known_finder_.find(hash_of(address),
                            [&](Index row) { return known_[row].address == address; });
}

Symbols NativeTable::lookup(std::span<const std::uint64_t> addresses) const {
  const std::lock_guard lock(mutex_);
  std::vector<std::uint64_t> fresh;
  std::ranges::copy_if(addresses, std::back_inserter(fresh),
                       [&](std::uint64_t address) { return find_known(address) == no_index; });
  if (!fresh.empty()) {
    Symbols answer = ask_about(fresh);
    const std::size_t bytes = size_of(answer) + fresh.size() * bytes_per_known_address;
    if (bytes > max_known_bytes && fresh.size() == addresses.size()) {
      return answer;
    }
    known_bytes_ += bytes;
    const Symbols& kept = answers_.emplace_back(std::move(answer));
    for (const std::uint64_t address : fresh) {
      intern_row(known_, known_finder_, Known{address, &kept, kept.find(address)},
                 hash_of(address));
    }
  }
  Symbols symbols;
  for (const std::uint64_t address : addresses) {
    if (const Known& known = known_[find_known(address)]; known.symbol != nullptr) {
      symbols.add_from(*known.answer, *known.symbol, address);
    }
  }
  if (known_bytes_ > max_known_bytes) {
    known_.clear();
    known_finder_ = {};
    answers_.clear();
    known_bytes_ = 0;
  }
  return symbols;
}

std::optional<CodeRegion> NativeTable::region_around(std::uint64_t address) const {
  const std::lock_guard lock(mutex_);
  CodeRegion region;
  ask(protocol::RegionAround{address}, [&](CodeRegion part) { region = std::move(part); });
  return region;
}

std::optional<std::uint64_t> NativeTable::address_of(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  std::optional<std::uint64_t> found;
  ask(protocol::AddressOf{std::string(name)}, [&](std::uint64_t address) { found = address; });
  return found;
}

std::optional<UnwindRules> NativeTable::unwind_rules(std::uint64_t block) const {
  const std::lock_guard lock(mutex_);
  std::optional<UnwindRules> rules;
  try {
    ask(protocol::Unwind{block}, [&](UnwindRules part) { rules = std::move(part); });
  } catch (const Error&) {
    // It costs this module's frames, not the recording. A lookup will tell of it.
    rethrow_if_fatal();
  }
  return rules && rules->is_whole() ? std::move(rules) : std::nullopt;
}

Disassembly NativeTable::disassemble(std::uint64_t start, std::uint64_t size,
                                     AssemblySyntax syntax) const {
  const std::lock_guard lock(mutex_);
  Disassembly code;
  ask(protocol::Disassemble{start, size, syntax},
      [&](Disassembly part) { code = std::move(part); });
  return code;
}

std::vector<Warning> NativeTable::warnings() const {
  const std::lock_guard lock(mutex_);
  return warnings_;
}

bool NativeTable::is_current() const {
  const std::lock_guard lock(mutex_);
  bool is_current = false;
  try {
    ask(protocol::IsCurrent{}, [&](bool answer) { is_current = answer; });
  } catch (const Error&) {
    rethrow_if_fatal();
    return false;
  }
  return is_current;
}

void NativeTable::write_breakpad(Sink& out) const {
  const ModuleId& id = info_.id;
  const std::string arch = id.arch.starts_with("armv") ? "arm" : id.arch;
  out.write("MODULE " + os_ + " " + arch + " " + id.debug_id + " " + printable(id.debug_name) +
            "\n");
  if (!id.code_id.empty()) {
    const std::string name = os_ == "windows" ? " " + printable(id.name) : "";
    out.write("INFO CODE_ID " + to_upper(id.code_id) + name + "\n");
  }
  const std::lock_guard lock(mutex_);
  ask(protocol::Dump{}, [&](std::string_view part) { out.write(part); });
}

}  // namespace symbolicate
