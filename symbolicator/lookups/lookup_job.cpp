#include <fmt/core.h>

#include <algorithm>

#include "base/bytes/arriving_lines.h"
#include "base/json/emit.h"
#include "base/scan.h"
#include "model/address.h"
#include "symbolicate/lookup.h"

namespace symbolicate {
namespace {

using Frames = std::span<const DetailedFrame>;

std::string complaint_about(std::string_view word) {
  return fmt::format("\"{}\" is not a hex address", printable(word.substr(0, 80)));
}

class TextSink final : public Sink {
 public:
  explicit TextSink(const LookupJob& job) : job_(job) {}

 private:
  void consume(Buffer& chunk) override { job_.on_text(chunk.view()); }
  const LookupJob& job_;
};

class Answerer {
 public:
  Answerer(const Module& module, const LookupJob& job)
      : module_(module), job_(job), base_(module.base_address().value_or(0)), out_(job) {
    if (job.is_virtual && !module.base_address()) {
      job.on_message(
          "warning: these symbols do not tell where the module was linked, so 0 is assumed, which "
          "is right for an ELF library; name the binary to be sure");
    }
  }

  void answer(std::span<const std::string_view> words) {
    std::vector<std::uint64_t> addresses;
    addresses.reserve(words.size());
    for (const std::string_view word : words) {
      addresses.push_back(relative(parse_hex(word), job_.is_virtual));
    }
    module_.lookup_details(addresses, [&](std::size_t index, Frames frames) {
      if (const auto address = parse_hex(words[index])) {
        job_.json ? write_json(*address, frames) : write_text(*address, frames);
      } else {
        write_complaint(words[index]);
      }
    });
    out_.flush();
    hint_at_virtual(addresses);
  }

  std::uint64_t bad_words = 0;

 private:
  [[nodiscard]] std::uint64_t relative(std::optional<std::uint64_t> address,
                                       bool is_virtual) const {
    const std::uint64_t base = is_virtual ? base_ : 0;
    return address && *address >= base ? *address - base : no_address;
  }

  /// Once, for the first address that has a function if it is taken as virtual.
  void hint_at_virtual(std::span<const std::uint64_t> addresses) {
    const auto past_base = std::ranges::find_if(
        addresses, [&](std::uint64_t it) { return it >= base_ && it != no_address; });
    if (job_.is_virtual || base_ == 0 || has_hinted_ || past_base == addresses.end()) {
      return;
    }
    const std::uint64_t address = relative(*past_base, true);
    has_hinted_ = !module_.lookup({&address, 1}).front().empty();
    if (has_hinted_) {
      job_.on_message(fmt::format(
          "note: {:#x} was taken as relative to the module, which is linked at {:#x}; if it is as "
          "nm prints it, pass --virtual",
          *past_base, base_));
    }
  }

  void write_complaint(std::string_view word) {
    constexpr std::uint64_t most_reported = 5;
    const std::string complaint = complaint_about(word);
    if (++bad_words <= most_reported) {
      job_.on_message("error: standard input: " + complaint);
    }
    out_.write(job_.json ? R"({"address": null, "frames": [], "error": )" : "(");
    job_.json ? json::emit_string(out_, complaint) : out_.write(complaint);
    out_.write(job_.json ? "}\n" : ")\n");
  }

  void write_json(std::uint64_t address, Frames frames) {
    const auto write_position = [&](std::string_view key, std::uint32_t position) {
      out_.write(key);
      position == 0 ? out_.write("null") : json::emit_integer(out_, position);
    };
    out_.write(R"({"address": ")");
    out_.write(to_hex(address));
    out_.write(R"(", "frames": [)");
    for (const DetailedFrame& frame : frames) {
      out_.write(&frame == frames.data() ? R"({"function": )" : R"(, {"function": )");
      json::emit_string(out_, frame.function);
      out_.write(R"(, "file": )");
      frame.file.empty() ? out_.write("null") : json::emit_string(out_, frame.file);
      write_position(R"(, "line": )", frame.line);
      write_position(R"(, "column": )", frame.column);
      out_.put('}');
    }
    out_.write(R"(], "function_start": )");
    const std::uint64_t base = job_.is_virtual ? base_ : 0;
    frames.empty() ? out_.write("null")
                   : json::emit_string(out_, to_hex(base + frames.back().function_start));
    out_.write("}\n");
  }

  void write_text(std::uint64_t address, Frames frames) {
    const std::string label = to_hex(address);
    out_.write(frames.empty() ? label + " (no symbol)\n" : label);
    for (const Frame& frame : frames) {
      out_.write(&frame == frames.data() ? " " : std::string(label.size(), ' ') + " inlined into ");
      out_.write(printable(frame.function));
      out_.write(frame.file.empty() ? "" : " at " + printable(frame.file));
      out_.write(frame.file.empty() || frame.line == 0 ? "\n" : fmt::format(":{}\n", frame.line));
    }
  }

  const Module& module_;
  const LookupJob& job_;
  std::uint64_t base_;
  TextSink out_;
  bool has_hinted_ = false;
};

std::vector<std::string_view> words_of(std::string_view text) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  std::vector<std::string_view> words;
  consume_prefix(text, "\xEF\xBB\xBF");
  for (take_while(text, is_space); !text.empty(); take_while(text, is_space)) {
    words.push_back(take_while(text, [&](char c) { return !is_space(c); }));
  }
  return words;
}

}  // namespace

std::uint64_t run_lookups(const Module& module, const LookupJob& job) {
  if (!job.on_text || !job.on_message) {
    throw UsageError("a lookup job needs both on_text and on_message");
  }
  for (const std::string& word : job.addresses) {
    if (!parse_hex(word)) {
      throw UsageError(complaint_about(word));
    }
  }
  Answerer answerer(module, job);
  if (job.addresses.empty()) {
    for_arriving_lines("-", [&](std::string_view lines) { answerer.answer(words_of(lines)); });
  } else {
    answerer.answer(std::vector<std::string_view>(job.addresses.begin(), job.addresses.end()));
  }
  const ModuleReport report = module.report();
  if (report.status == ModuleStatus::unverified) {
    job.on_message(fmt::format("warning: {}: unverified: it may be of another build", report.file));
  }
  for (const Warning& warning : report.warnings) {
    job.on_message(fmt::format("warning: {}: {}", report.file, warning.message));
  }
  return answerer.bad_words;
}

}  // namespace symbolicate
