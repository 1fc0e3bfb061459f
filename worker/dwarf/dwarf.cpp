#include "worker/dwarf/dwarf.h"

#include <llvm/DebugInfo/DWARF/DWARFDebugArangeSet.h>
#include <llvm/Support/MemoryBuffer.h>

#include <unordered_map>

#include "base/text.h"
#include "worker/dwarf/entries.h"
#include "worker/llvm.h"

namespace symbolicate::worker {

using namespace llvm::dwarf;

Entries::Entries(const DwarfFiles& files, Warnings& warnings)
    : files_(files),
      warnings_(warnings),
      main_(open(files.main)),
      supplement_(files.supplement ? open(*files.supplement) : nullptr) {}

std::unique_ptr<llvm::DWARFContext> Entries::open(const DwarfSections& sections) const {
  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> buffers;
  for (const auto& [name, bytes] : sections.contents()) {
    buffers[name] = llvm::MemoryBuffer::getMemBuffer(bytes, "", false);
  }
  const auto handler = [this](llvm::Error error) { warn(std::move(error)); };
  // Each unit states its own address size.
  return llvm::DWARFContext::create(buffers, 0, sections.little_endian(), handler, handler);
}

void Entries::warn(llvm::Error error) const {
  if (error) {
    warnings_.add("damaged-debug-info",
                  "some debug information is damaged: " + llvm::toString(std::move(error)));
  }
}

std::string_view Entries::text(const llvm::DWARFDie& entry,
                               llvm::ArrayRef<Attribute> attributes) const {
  const auto value = entry.find(attributes);
  if (value && value->getForm() == DW_FORM_GNU_strp_alt) {
    std::uint64_t offset = value->getRawUValue();
    return supplement_ ? supplement_->getStringExtractor().getCStrRef(&offset) : "";
  }
  return toStringRef(value);
}

std::optional<Entry> Entries::follow(const Entry& entry,
                                     llvm::ArrayRef<Attribute> attributes) const {
  const auto reference = entry.die().find(attributes);
  if (!reference) {
    return std::nullopt;
  }
  llvm::DWARFUnit* unit = nullptr;
  std::uint64_t offset = reference->getRawUValue();
  if (reference->getAsRelativeReference()) {
    unit = entry.unit;
    offset += unit->getOffset();
  } else if (reference->getForm() == DW_FORM_ref_addr) {
    unit = entry.unit->getUnitVector().getUnitForOffset(offset);
  } else if (reference->getForm() == DW_FORM_GNU_ref_alt && supplement_) {
    unit = supplement_->getNormalUnitsVector().getUnitForOffset(offset);
  }
  return unit != nullptr ? Entry::read(*unit, offset) : std::nullopt;
}

Range Entries::live_range(std::uint64_t low, std::uint64_t high) const {
  const Range range{low - files_.base, high - files_.base};
  return low < high && item_at(files_.code, range.begin) != nullptr ? range : Range{};
}

llvm::SmallVector<Range, 4> Entries::ranges(const llvm::DWARFDie& entry) const {
  llvm::SmallVector<Range, 4> live;
  auto stated = entry.getAddressRanges();
  if (!stated) {
    warn(stated.takeError());
    return live;
  }
  for (const llvm::DWARFAddressRange& each : *stated) {
    if (const Range range = live_range(each.LowPC, each.HighPC); !range.empty()) {
      live.push_back(range);
    }
  }
  return live;
}

namespace {

class DwarfReader final : public UnitReader {
 public:
  DwarfReader(const DwarfFiles& files, Warnings& warnings, const Work& work)
      : entries_(files, warnings), warnings_(warnings), work_(work) {
    for (const DwarfSections& package : files.packages) {
      packages_.push_back(entries_.open(package));
    }
  }

  Unit read(Index index, Ranges wanted, StringTable& text) override {
    llvm::DWARFUnit& unit = *entries_.context().getUnitAtIndex(index);
    if (!unit.getUnitDIE()) {
      return {};
    }
    const auto name = entries_.text(unit.getUnitDIE(), {DW_AT_dwo_name, DW_AT_GNU_dwo_name});
    if (name.empty() || !unit.getDWOId() || !entries_.files().find_split_unit) {
      return read_unit(entries_, unit, unit, wanted, text);
    }
    for (const auto& package : packages_) {
      if (auto* half = other_half(unit, *package)) {
        return read_unit(entries_, unit, *half, wanted, text);
      }
    }
    const std::string path =
        name.starts_with('/') ? std::string(name)
                              : join_path(entries_.text(unit.getUnitDIE(), DW_AT_comp_dir), name);
    for (DwarfSections& sections : entries_.files().find_split_unit(path)) {
      sections.unpack(work_);
      const auto context = entries_.open(sections);
      if (auto* half = other_half(unit, *context)) {
        return read_unit(entries_, unit, *half, wanted, text);
      }
    }
    warnings_.add("missing-debug-file", "inline frames are lost: no " + path +
                                            " of this build was found, and no .dwp file has it");
    return read_unit(entries_, unit, unit, wanted, text);
  }

 private:
  /// The unit of `context` that has the skeleton's id, tied to the skeleton's tables.
  static llvm::DWARFUnit* other_half(llvm::DWARFUnit& skeleton, llvm::DWARFContext& context) {
    llvm::DWARFUnit* half = context.getDWOCompileUnitForHash(*skeleton.getDWOId());
    if (half == nullptr || !half->getUnitDIE()) {
      return nullptr;
    }
    const llvm::DWARFObject& object = skeleton.getContext().getDWARFObj();
    half->setSkeletonUnit(&skeleton);
    half->setAddrOffsetSection(&object.getAddrSection(),
                               skeleton.getAddrOffsetSectionBase().value_or(0));
    if (skeleton.getVersion() < 5) {
      half->setRangesSection(&object.getRangesSection(),
                             skeleton.getUnitDIE().getRangesBaseAttribute().value_or(0));
    }
    return half;
  }

  Entries entries_;
  Warnings& warnings_;
  const Work& work_;
  std::vector<std::unique_ptr<llvm::DWARFContext>> packages_;
};

/// The code of each unit that .debug_aranges lists, by the unit's offset.
std::unordered_map<std::uint64_t, llvm::SmallVector<Range, 4>> listed_ranges(
    const Entries& entries) {
  std::unordered_map<std::uint64_t, llvm::SmallVector<Range, 4>> listed;
  const llvm::DWARFContext& context = entries.context();
  const llvm::DWARFDataExtractor data(context.getDWARFObj().getArangesSection(),
                                      context.isLittleEndian(), 0);
  llvm::DWARFDebugArangeSet set;
  for (std::uint64_t offset = 0;
       data.isValidOffset(offset) &&
       !llvm::errorToBool(set.extract(data, &offset, llvm::consumeError));) {
    auto& ranges = listed[set.getCompileUnitDIEOffset()];
    for (const auto& each : set.descriptors()) {
      ranges.push_back(entries.live_range(each.Address, each.getEndAddress()));
    }
  }
  return listed;
}

class Dwarf final : public DebugInfo {
 public:
  Dwarf(DwarfFiles files, Warnings& warnings) : files_(std::move(files)), warnings_(warnings) {}

  std::vector<UnitRange> index(const Work& work) override {
    files_.main.unpack(work);
    for (DwarfSections& package : files_.packages) {
      package.unpack(work);
    }
    if (files_.supplement) {
      files_.supplement->unpack(work);
    }
    const Entries entries(files_, warnings_);
    const auto listed = listed_ranges(entries);
    std::vector<UnitRange> units;
    // Backwards: of the units that claim one copy of an inline function, the linker kept the
    // first's.
    for (Index index = entries.context().getNumCompileUnits(); index-- > 0;) {
      llvm::DWARFUnit& unit = *entries.context().getUnitAtIndex(index);
      if (unit.isTypeUnit() || unit.getUnitType() == DW_UT_partial) {
        continue;
      }
      const auto found = listed.find(unit.getOffset());
      if (found != listed.end() || unit.getUnitDIE()) {
        for (const Range range :
             found != listed.end() ? found->second : entries.ranges(unit.getUnitDIE())) {
          units.push_back({range, index});
        }
      }
      work.progress();
    }
    return units;
  }

  [[nodiscard]] std::unique_ptr<UnitReader> reader(const Work& work) const override {
    return std::make_unique<DwarfReader>(files_, warnings_, work);
  }

 private:
  DwarfFiles files_;
  Warnings& warnings_;
};

}  // namespace

std::unique_ptr<DebugInfo> read_dwarf(DwarfFiles files, Warnings& warnings) {
  return std::make_unique<Dwarf>(std::move(files), warnings);
}

}  // namespace symbolicate::worker
