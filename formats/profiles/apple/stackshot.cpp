#include "formats/profiles/apple/stackshot.h"

#include "formats/profiles/apple/lines.h"

namespace symbolicate::apple {
namespace {

class StackshotReader {
 public:
  StackshotReader(const json::Value& shot, Recording& recording)
      : recording_(recording),
        images_(shot["binaryImages"].elements()),
        libraries_(images_.size()) {}

  void add_process(std::string_view pid, const json::Value& process) {
    const ProcessIndex index = recording_.add_process(process["procname"].text(), pid);
    for (const auto& [tid, thread] : process["threadById"].members()) {
      std::string name = (thread["name"] ? thread["name"] : thread["dispatch_queue_label"]).text();
      name = name.empty() ? "Thread " + std::string(tid) : name;
      const StackIndex stack = push(push({}, thread["userFrames"]), thread["kernelFrames"]);
      recording_.sample(recording_.add_thread(index, name, tid), stack, 0);
    }
  }

 private:
  /// Each frame is [image, offset], innermost first.
  StackIndex push(StackIndex stack, const json::Value& list) {
    const std::vector<json::Value> frames = list.elements();
    for (std::size_t i = frames.size(); i-- > 0;) {
      std::vector<json::Value> place = frames[i].elements();
      place.resize(2);
      const std::uint64_t offset = place[1].unsigned_integer().value_or(no_address);
      const LibraryIndex library = library_of(place[0].unsigned_integer().value_or(no_index));
      const FrameRow row = library && offset != no_address
                               ? recording_.native_frame(
                                     "", Address::relative(library, i > 0 ? nudge(offset) : offset))
                               : recording_.unplaced_frame("", "", offset);
      stack = recording_.stack(stack, recording_.frame(row));
    }
    return stack;
  }

  /// An image is [UUID, address, kind], and has no name. The UUID of bare addresses is all zeros.
  LibraryIndex library_of(std::uint64_t image) {
    if (image >= images_.size()) {
      return {};
    }
    if (!libraries_[image]) {
      std::vector<json::Value> facts = images_[image].elements();
      facts.resize(1);
      const std::string uuid = to_upper(facts[0].text());
      ModuleId id = module_of(uuid, uuid);
      id.path.clear();
      libraries_[image] =
          id.debug_id.empty() ? LibraryIndex() : recording_.libraries.add({std::move(id)});
    }
    return *libraries_[image];
  }

  Recording& recording_;
  std::vector<json::Value> images_;
  std::vector<std::optional<LibraryIndex>> libraries_;  ///< By image, once asked for.
};

}  // namespace

void add_stackshot(const json::Value& shot, Recording& recording) {
  StackshotReader reader(shot, recording);
  for (const auto& [pid, process] : shot["processByPid"].members()) {
    reader.add_process(pid, process);
  }
}

}  // namespace symbolicate::apple
