#include "symbolicator/server/reply.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <unordered_map>

#include "base/json/emit.h"
#include "base/json/writer.h"
#include "base/text.h"
#include "model/identity.h"

namespace symbolicate::server {
namespace {

void write_hex(Sink& out, std::string_view key, std::uint64_t value) {
  out.write(key);
  out.write("\"0x");
  char* const digits = out.reserve(16);
  out.commit(std::to_chars(digits, digits + 16, value, 16).ptr);
  out.put('"');
}

void write_place(Sink& out, const SymbolFrame& frame, const std::vector<std::string>& quoted) {
  out.write("\"function\":");
  out.write(quoted[frame.function]);
  if (frame.file != no_index) {
    out.write(",\"file\":");
    out.write(quoted[frame.file]);
  }
  if (frame.line != 0) {
    out.write(",\"line\":");
    json::emit_integer(out, frame.line);
  }
}

/// Without the details, which name the server's own paths and sources.
const char* explain(ModuleStatus status) {
  switch (status) {
    case ModuleStatus::mismatch:
      return "only symbols of other builds were found";
    case ModuleStatus::ambiguous:
      return "several files could be the one";
    case ModuleStatus::corrupt:
      return "the symbol file is damaged";
    case ModuleStatus::unreachable:
      return "a server that might have the symbols did not answer";
    default:
      return "no source has symbols for this module";
  }
}

}  // namespace

Reply::Reply(ApiVersion version, std::vector<RequestJob> jobs, ModuleLookup& modules)
    : version_(version), jobs_(std::move(jobs)) {
  std::vector<Question> questions;
  std::unordered_map<std::string, Index> question_of;
  for (const RequestJob& job : jobs_) {
    auto& listed = listed_.emplace_back(job.modules.size());
    for (const RequestFrame& frame : job.frames) {
      if (frame.module == no_index) {
        continue;
      }
      Listed& entry = listed[frame.module];
      if (entry.answer == no_index) {
        const auto& [name, id] = job.modules[frame.module];
        // A debug id has 40 digits only with an age that none but a PDB has.
        const bool is_build_id = id.size() == 40 && !ends_with_ignoring_case(name, ".pdb");
        const ModuleId given{.debug_name = name, .debug_id = id};
        const ModuleId module = normal_module_id(is_build_id ? with_build_id(given, id) : given);
        const auto [known, is_new] =
            question_of.emplace(module_key(module), static_cast<Index>(questions.size()));
        if (is_new) {
          questions.push_back({module});
        }
        entry = {json::quote(name), known->second};
      }
      if (frame.address != unknown_address) {
        questions[entry.answer].addresses.push_back(frame.address);
      }
    }
  }
  for (auto& [module, addresses] : questions) {
    std::ranges::sort(addresses);
    addresses.erase(std::unique(addresses.begin(), addresses.end()), addresses.end());
  }

  for (Outcome& outcome : modules.look_up(questions)) {
    Answer& answer = answers_.emplace_back(Answer{std::move(outcome)});
    answer.quoted.reserve(answer.outcome.symbols.strings.size());
    for (const auto text : answer.outcome.symbols.strings) {
      answer.quoted.push_back(json::quote(text));
    }
  }
}

void Reply::write(Sink& out) const {
  if (version_ == ApiVersion::v4) {
    write_v4_job(out);
    return;
  }
  out.write("{\"results\":[");
  for (std::size_t job = 0; job < jobs_.size(); ++job) {
    out.write(job == 0 ? "" : ",");
    write_v5_job(out, job);
  }
  out.write("]}");
}

void Reply::write_stacks(Sink& out, const RequestJob& job,
                         const std::function<void(const RequestFrame&, std::size_t)>& write_frame) {
  out.put('[');
  for (std::size_t stack = 0; stack < job.stack_ends.size(); ++stack) {
    const std::size_t start = stack == 0 ? 0 : job.stack_ends[stack - 1];
    out.write(stack == 0 ? "[" : ",[");
    for (std::size_t frame = start; frame < job.stack_ends[stack]; ++frame) {
      out.write(frame == start ? "" : ",");
      write_frame(job.frames[frame], frame - start);
    }
    out.put(']');
  }
  out.put(']');
}

void Reply::write_v5_job(Sink& out, std::size_t job) const {
  const auto& listed = listed_[job];
  out.write("{\"stacks\":");
  write_stacks(out, jobs_[job], [&](const RequestFrame& frame, std::size_t position) {
    out.write("{\"frame\":");
    json::emit_integer(out, position);
    write_v5_frame(out, frame, frame.module == no_index ? nullptr : &listed[frame.module]);
    out.put('}');
  });

  std::map<std::string, const Outcome*> outcomes;  // A memory map can list a module twice.
  for (std::size_t i = 0; i < listed.size(); ++i) {
    auto& outcome = outcomes[jobs_[job].modules[i].name + "/" + jobs_[job].modules[i].id];
    outcome = listed[i].answer == no_index ? outcome : &answers_[listed[i].answer].outcome;
  }
  json::Writer found;
  json::Writer errors;
  found.begin_object();
  errors.begin_object();
  for (const auto& [key, outcome] : outcomes) {
    found.key(key).raw(outcome == nullptr ? "null" : outcome->is_found() ? "true" : "false");
    if (outcome != nullptr && !outcome->is_found()) {
      errors.key(key).begin_array().begin_object().key("name").string(to_string(outcome->status));
      errors.key("message").string(explain(outcome->status)).end_object().end_array();
    }
  }
  out.write(",\"found_modules\":");
  out.write(found.end_object().text());
  if (errors.end_object().text() != "{}") {
    out.write(",\"module_errors\":");
    out.write(errors.text());
  }
  out.put('}');
}

void Reply::write_v5_frame(Sink& out, const RequestFrame& frame, const Listed* module) const {
  out.write(",\"module\":");
  out.write(module == nullptr ? std::string_view("\"<unknown>\"") : module->quoted_name);
  write_hex(out, ",\"module_offset\":", frame.address);
  if (module == nullptr) {
    return;
  }
  const auto& [outcome, quoted] = answers_[module->answer];
  const Symbol* symbol = outcome.symbols.find(frame.address);
  if (symbol == nullptr) {
    return;
  }
  const auto frames = outcome.symbols.frames_of(*symbol);
  out.put(',');
  write_place(out, frames.back(), quoted);
  write_hex(out, ",\"function_offset\":", frame.address - symbol->function_start);
  if (symbol->function_size != 0) {
    write_hex(out, ",\"function_size\":", symbol->function_size);
  }
  for (std::size_t i = 0; i + 1 < frames.size(); ++i) {
    out.write(i == 0 ? ",\"inlines\":[{" : ",{");
    write_place(out, frames[i], quoted);
    out.write(i + 2 == frames.size() ? "}]" : "}");
  }
}

void Reply::write_v4_job(Sink& out) const {
  const RequestJob& job = jobs_[0];
  const auto& listed = listed_[0];
  out.write("{\"symbolicatedStacks\":");
  write_stacks(out, job, [&](const RequestFrame& frame, std::size_t /*position*/) {
    std::string text = to_hex(frame.address);
    if (frame.module != no_index) {
      const Symbols& symbols = answers_[listed[frame.module].answer].outcome.symbols;
      if (const Symbol* symbol = symbols.find(frame.address)) {
        text = symbols.strings[symbols.frames_of(*symbol).back().function];
      }
      text += " (in " + job.modules[frame.module].name + ")";
    }
    json::emit_string(out, text);
  });
  json::Writer known;
  known.array(listed, [&](const Listed& entry) {
    known.boolean(entry.answer != no_index && answers_[entry.answer].outcome.is_found());
  });
  out.write(",\"knownModules\":");
  out.write(known.text());
  out.put('}');
}

}  // namespace symbolicate::server
