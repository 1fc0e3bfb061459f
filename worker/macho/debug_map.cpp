#include "worker/macho/debug_map.h"

#include <llvm/Object/Archive.h>
#include <llvm/Object/MachO.h>

#include <unordered_map>

#include "worker/dwarf/dwarf.h"
#include "worker/llvm.h"

namespace symbolicate::worker {
namespace {

/// A function of the module, and where it lies in its object.
struct Move {
  Range range;
  std::uint64_t to;

  [[nodiscard]] Range apply(Range part) const {
    return {part.begin - range.begin + to, part.end - range.begin + to};
  }
};

std::pair<llvm::StringRef, llvm::StringRef> file_and_member(const MappedObject& object) {
  llvm::StringRef path = object.path;
  return path.consume_back(")") ? path.rsplit('(') : std::pair(path, llvm::StringRef());
}

Paths paths_of(const MappedObject& object, const Places& places) {
  Paths paths;
  places.recorded(file_and_member(object).first, paths);
  return paths;
}

llvm::MemoryBufferRef find_member(llvm::MemoryBufferRef archive_bytes, llvm::StringRef name,
                                  std::int64_t& modified) {
  const auto archive = check(llvm::object::Archive::create(archive_bytes));
  std::optional<llvm::MemoryBufferRef> found;
  llvm::Error error = llvm::Error::success();
  for (const auto& member : archive->children(error)) {
    if (!found && or_empty(member.getName()) == name) {
      found = or_empty(member.getMemoryBufferRef());
      modified = llvm::sys::toTimeT(or_empty(member.getLastModified()));
    }
  }
  check(std::move(error));
  if (!found) {
    throw Error("it has no member " + name.str());
  }
  return *found;
}

class DebugMapReader final : public UnitReader {
 public:
  DebugMapReader(std::span<const MappedObject> objects, Binary& binary, const Work& work)
      : objects_(objects), binary_(binary), work_(work) {}

  Unit read(Index index, Ranges wanted, StringTable& text) override {
    const MappedObject& mapped = objects_[index];
    const llvm::StringRef member = file_and_member(mapped).second;
    Unit unit;
    const auto try_file = [&](const std::string& found, const MappedFile& file) {
      std::int64_t modified = stamp_of(found).modified_ns / 1'000'000'000;
      llvm::MemoryBufferRef bytes(file.view(), "");
      bytes = member.empty() ? bytes : find_member(bytes, member, modified);
      const auto object = check(llvm::object::ObjectFile::createMachOObjectFile(bytes));
      const auto moves = moves_of(mapped, *object, wanted);
      unit = read_moved({dwarf_of(*object, file), 0, {all_addresses}}, moves, text);
      // Copying a build also changes the times, so they prove nothing.
      if (mapped.modified != 0 && mapped.modified != static_cast<std::uint64_t>(modified)) {
        binary_.warnings.add(
            "changed-object-file",
            found + " was written after the link; if it was rebuilt, lines may be wrong");
      }
      return true;
    };
    if (!first_usable(paths_of(mapped, binary_.places), binary_.warnings, try_file)) {
      binary_.warnings.add("missing-debug-file", "lines and inline frames are lost: " +
                                                     std::string(mapped.path) + " was not found");
    }
    return unit;
  }

 private:
  /// Rising and disjoint, by the addresses in the object.
  static std::vector<Move> moves_of(const MappedObject& mapped,
                                    const llvm::object::MachOObjectFile& object, Ranges wanted) {
    std::unordered_map<std::string_view, std::uint64_t> addresses;
    for (const auto& symbol : object.symbols()) {
      addresses.emplace(or_empty(symbol.getName()), or_empty(symbol.getAddress()));
    }
    std::vector<Move> moves;
    for (const auto& [range, symbol] : mapped.functions) {
      const auto found = addresses.find(symbol);
      if (found != addresses.end() && !overlapping(wanted, range).empty()) {
        moves.push_back({{found->second, found->second + range.size()}, range.begin});
      }
    }
    std::ranges::sort(moves, {}, [](const Move& move) { return move.range.begin; });
    moves.erase(
        std::unique(moves.begin(), moves.end(),
                    [](const Move& a, const Move& b) { return b.range.begin < a.range.end; }),
        moves.end());
    return moves;
  }

  /// Reads the object's one unit, and moves its code to where the linker has put it.
  Unit read_moved(DwarfFiles files, const std::vector<Move>& moves, StringTable& text) const {
    const auto dwarf = read_dwarf(std::move(files), binary_.warnings);
    const auto units = dwarf->index(work_);
    if (units.empty()) {
      return {};
    }
    std::vector<Range> ranges;
    std::ranges::transform(moves, std::back_inserter(ranges), &Move::range);
    const Unit stated = dwarf->reader(work_)->read(units.back().unit, ranges, text);
    Unit unit{stated.scopes};
    for (const Span& span : stated.spans) {
      const Move* move = item_at(moves, span.function.begin);
      // A function of another size has been rebuilt. The linker's size may include padding.
      if (move != nullptr && move->range.begin == span.function.begin &&
          span.function.end <= move->range.end) {
        unit.spans.push_back({move->apply(span.range), span.scope, move->apply(span.function)});
        unit.scopes[span.scope].entry = move->to;
      }
    }
    for (const Line& line : stated.lines) {
      for (const Move& move : overlapping(moves, line.range)) {
        unit.lines.push_back({move.apply(line.range & move.range), line.file, line.number});
      }
    }
    unit.lines = flatten(unit.lines);
    return unit;
  }

  std::span<const MappedObject> objects_;
  Binary& binary_;
  const Work& work_;
};

class DebugMap final : public DebugInfo {
 public:
  DebugMap(std::vector<MappedObject> objects, Binary& binary)
      : objects_(std::move(objects)), binary_(binary) {}

  std::vector<UnitRange> index(const Work& /*work*/) override {
    std::vector<UnitRange> units;
    for (Index index = 0; index < objects_.size(); ++index) {
      for (const auto& function : objects_[index].functions) {
        units.push_back({function.range, index});
      }
    }
    return units;
  }

  [[nodiscard]] std::unique_ptr<UnitReader> reader(const Work& work) const override {
    return std::make_unique<DebugMapReader>(objects_, binary_, work);
  }

 private:
  std::vector<MappedObject> objects_;
  Binary& binary_;
};

}  // namespace

std::unique_ptr<DebugInfo> read_debug_map(std::vector<MappedObject> objects, Binary& binary) {
  // Without any of its objects the module has only symbols, and the search for better goes on.
  const bool usable = std::ranges::any_of(objects, [&](const MappedObject& object) {
    return !paths_of(object, binary.places).empty();
  });
  return usable ? std::make_unique<DebugMap>(std::move(objects), binary) : nullptr;
}

}  // namespace symbolicate::worker
