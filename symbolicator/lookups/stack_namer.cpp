#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/bytes/arriving_lines.h"
#include "base/text.h"
#include "symbolicate/stacks.h"
#include "symbolicator/lookups/logged_module.h"

namespace symbolicate {
namespace {

struct LogLine {
  std::string_view text;  ///< With its ending.
  std::size_t first_frame = 0;
  std::size_t frame_count = 0;
};

/// The lines that have frames, which are added to `frames`.
std::vector<LogLine> find_frames_in(std::string_view text, std::vector<logs::NamedFrame>& frames) {
  std::vector<LogLine> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.size());
    const std::vector<logs::LogFrame> found = logs::find_frames(line);
    if (!found.empty()) {
      lines.push_back({line, frames.size(), found.size()});
    }
    for (const logs::LogFrame& frame : found) {
      frames.push_back({frame});
    }
  }
  return lines;
}

std::string module_key_of(const logs::LogFrame& frame) {
  return fmt::format("{}\n{}\n{}\n{}", frame.path, frame.build_id, frame.arch, frame.apk_offset);
}

/// Tells which frames a signal interrupted, from the frames before them.
class SignalWatch {
 public:
  /// Takes each frame in turn.
  bool was_interrupted(const logs::NamedFrame& named) {
    const logs::LogFrame& frame = named.frame;
    const std::string_view module = base_name(frame.path);
    const bool is_in_glibc = module == "libc.so.6" || module == "libpthread.so.0";
    // Without glibc's symbols, its trampoline shows as a lone frame that no export covers. It is
    // aligned, as a return address is only by chance.
    const bool looks_like_trampoline = is_in_glibc && !was_in_glibc_ && named.names.empty() &&
                                       frame.function.empty() && frame.offset % 16 == 0;
    was_in_glibc_ = is_in_glibc;
    return std::exchange(follows_trampoline_, named.is_signal_return || looks_like_trampoline ||
                                                  frame.function == "__kernel_rt_sigreturn");
  }

 private:
  bool was_in_glibc_ = false;
  bool follows_trampoline_ = false;
};

}  // namespace

struct StackNamer::State {
  explicit State(const Symbolicator& symbolicator) : session(symbolicator) {}

  void name(std::vector<logs::NamedFrame>& frames) {
    std::map<std::string, std::vector<logs::NamedFrame*>> by_module;
    for (logs::NamedFrame& named : frames) {
      by_module[module_key_of(named.frame)].push_back(&named);
    }
    for (const auto& [key, own] : by_module) {
      name_in_module(key, own);
    }
    for (logs::NamedFrame& named : frames) {
      const std::string key = module_key_of(named.frame);
      // What a signal interrupted had made no call.
      if (signals.was_interrupted(named)) {
        named.frame.is_return_address = false;
        name_in_module(key, std::array{&named});
      }
      if (const auto module = modules.find(key); module != modules.end()) {
        module->second.count(named);
      }
    }
    frame_count += frames.size();
  }

  /// The log matters more than its names, so not even a failure of this machine stops it.
  void name_in_module(const std::string& key, std::span<logs::NamedFrame* const> frames) {
    session.check_cancelled();
    try {
      modules.try_emplace(key, session, frames).first->second.name(frames);
    } catch (const Error& error) {
      errors.insert(error.what());
    }
  }

  Session session;
  std::map<std::string, LoggedModule> modules;
  std::set<std::string> errors;
  std::uint64_t frame_count = 0;
  SignalWatch signals;
};

StackNamer::StackNamer(const Symbolicator& symbolicator)
    : state_(std::make_shared<State>(symbolicator)) {}

std::string StackNamer::name(std::string_view lines) {
  std::vector<logs::NamedFrame> frames;
  const std::vector<LogLine> with_frames = find_frames_in(lines, frames);
  state_->name(frames);
  std::string named;
  const char* copied = lines.data();
  for (const auto& [text, first, count] : with_frames) {
    named.append(copied, text.data());
    logs::write_named_line(text, std::span(frames).subspan(first, count), named);
    copied = text.data() + text.size();
  }
  return named.append(copied, lines.data() + lines.size());
}

void StackNamer::copy(const std::string& path, const std::function<void(std::string_view)>& write) {
  for_arriving_lines(path, [&](std::string_view lines) { write(name(lines)); });
}

StacksReport StackNamer::report() const {
  StacksReport report;
  report.frames = state_->frame_count;
  const auto percent = [&](std::uint64_t count) {
    return 100 * static_cast<double>(count) / static_cast<double>(report.frames);
  };
  for (const auto& [key, module] : state_->modules) {
    ModuleReport& own = report.modules.emplace_back(module.report());
    own.share = percent(module.frame_count);
    own.unnamed_share = percent(module.frame_count - module.named_count);
    report.named += module.named_count;
    report.unverified += module.unverified_count;
  }
  std::ranges::stable_sort(report.modules, std::greater{}, &ModuleReport::unnamed_share);
  report.coverage = report.frames == 0 ? 100 : percent(report.named);
  report.errors.assign(state_->errors.begin(), state_->errors.end());
  return report;
}

}  // namespace symbolicate
