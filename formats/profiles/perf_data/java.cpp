#include "formats/profiles/perf_data/java.h"

#include <algorithm>

namespace symbolicate::perf_data {

JavaStacks::JavaFrame JavaStacks::describe(const Site& site) {
  if (!site.mapping) {
    return {};
  }
  const ModuleIndex module = tracker_.mapping(site.mapping).module;
  const ModuleFacts& facts = modules_[module];
  const std::string_view name = names_.embedded_name(site);
  if (name.ends_with("jni_trampoline")) {
    return {Role::trampoline};
  }
  if (facts.kind == ModuleFacts::Kind::java_jit) {
    return {Role::compiled, name};
  }
  if (facts.embedded != nullptr && facts.embedded->type == EmbeddedFile::Type::dex) {
    return {Role::interpreted, name};
  }
  const std::string& file = tracker_.module(module).id.name;
  return {file == "libart.so" || file == "libartd.so" ? Role::runtime : Role::native};
}

void JavaStacks::hide_runtime(const std::vector<FrameIndex>& frames) {
  is_hidden_.assign(frames.size(), false);
  for (std::size_t first = 0, end = 0; first < frames.size(); first = end + 1) {
    end = first;
    while (end < frames.size() && known_[frames[end]].is_runtime()) {
      ++end;
    }
    const bool touches_method = (first > 0 && known_[frames[first - 1]].is_method()) ||
                                (end < frames.size() && known_[frames[end]].is_method());
    for (std::size_t at = std::max<std::size_t>(first, 1); touches_method && at < end; ++at) {
      // What a trampoline calls is a native method that the runtime implements.
      is_hidden_[at] = at + 1 == end || known_[frames[at + 1]].role != Role::trampoline;
    }
  }
}

void JavaStacks::tidy(std::vector<FrameIndex>& frames) {
  for (const FrameIndex frame : frames) {
    while (!known_.has(frame)) {
      known_.push_back(describe(tracker_.site(FrameIndex(known_.size()))));
    }
  }
  hide_runtime(frames);
  std::size_t kept = 0;
  JavaFrame callee;
  for (std::size_t at = 0; at < frames.size(); ++at) {
    if (is_hidden_[at]) {
      continue;
    }
    // A method that goes on in its compiled form has not called itself.
    const JavaFrame& frame = known_[frames[at]];
    if (frame.role != Role::interpreted || callee.role != Role::compiled ||
        frame.name != callee.name || frame.name.empty()) {
      frames[kept++] = frames[at];
    }
    callee = frame;
  }
  frames.resize(kept);
}

}  // namespace symbolicate::perf_data
