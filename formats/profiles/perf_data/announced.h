#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "formats/profiles/perf_data/modules.h"
#include "formats/profiles/perf_data/side/jitdump.h"
#include "formats/profiles/perf_data/side/side_files.h"

namespace symbolicate::perf_data {

/// Something to tell the tracker, once the replay has come to `order`.
struct Step {
  Order order = 0;
  std::function<void()> take{};
};

/// The jitdumps and marker files of a recording's processes. A process announces one by mapping
/// it; where it cannot, as on Android, the pid in the file's name ties the two.
class AnnouncedFiles {
 public:
  AnnouncedFiles(Recording& recording, Tracker& tracker, const Survey& survey, Modules& modules,
                 const SideFiles& side_files);

  /// Whether a mapping is such an announcement, and no module.
  [[nodiscard]] static bool announces(const MapRecord& map);
  /// Appends what the files hold. The steps refer to this object.
  void add_steps(std::vector<Step>& steps);

 private:
  struct Announcement {
    std::string path;
    event::Task task;
    Order order;
  };

  [[nodiscard]] std::vector<Announcement> list() const;
  void add_jitdump(const Announcement& announcement, const FileRef& file, std::vector<Step>& steps);
  void add_markers(event::Task task, const FileRef& file, Stream& text);

  Recording& recording_;
  Tracker& tracker_;
  const Survey& survey_;
  Modules& modules_;
  const SideFiles& side_files_;
  std::deque<JitDump> dumps_;
};

}  // namespace symbolicate::perf_data
