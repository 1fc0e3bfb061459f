#pragma once

#include <map>
#include <string>
#include <string_view>

#include "formats/profiles/perf/records.h"
#include "model/file_finder.h"

namespace symbolicate::perf {

/// What the mappings said of a frame at the time of its sample.
struct Clues {
  MappingIndex holder{};   ///< What lay at its address, if that is absolute.
  ModuleIndex module{};    ///< What the process had mapped from its DSO.
  ProcessIndex process{};  ///< Only if there is no `holder`.

  bool operator==(const Clues&) const = default;
};

/// Finds the module of a printed frame. In call chains, some versions of perf print absolute
/// addresses and others file offsets. The text does not say which, so its frames vote.
class Placer {
 public:
  struct Place {
    ModuleIndex module{};  ///< None if the frame lies in none that is known.
    std::uint64_t address = 0;
  };

  /// `finder` may be null.
  Placer(Tracker& tracker, Records& records, const FileFinder* finder)
      : tracker_(tracker), records_(records), finder_(finder) {}

  void add_build_id(const BuildIdLine& line) { build_ids_[std::string(line.path)] = line.build_id; }
  /// Also counts the frame's vote.
  Clues gather(const FrameLine& line, bool in_chain, ProcessIndex process);

  /// Call these after the last `gather`.
  Place place(const FrameLine& line, bool in_chain, const Clues& clues);
  /// Gives a module the best of its printed functions, by which symbols can be laid over it.
  void offer_anchor(const FrameLine& line, const Place& place);

 private:
  /// `mapped` if it has a build id; else the module of this path with the listed one, if any.
  ModuleIndex identified(Library (*library_of)(std::string_view, std::string_view),
                         std::string_view path, ModuleIndex mapped);
  Place place_in_file(ModuleIndex module, std::uint64_t file_offset);
  ModuleIndex unmapped_in(ProcessIndex process, ModuleIndex module);

  Tracker& tracker_;
  Records& records_;
  const FileFinder* finder_;
  std::map<std::string, std::string, std::less<>> build_ids_;
  std::map<std::pair<ProcessIndex, ModuleIndex>, ModuleIndex> unmapped_;
  std::uint64_t absolute_votes_ = 0;
  std::uint64_t offset_votes_ = 0;
};

}  // namespace symbolicate::perf
