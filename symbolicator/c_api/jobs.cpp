#include <new>

#include "symbolicator/c_api/handles.h"
#include "symbolicator/c_api/settings.h"

using symbolicate::c_api::create;
using symbolicate::c_api::guarded;

// The version is a view of a literal, so it ends in NUL.
const char* symbolicate_version() { return symbolicate::version().data(); }

symbolicate_options* symbolicate_options_new() { return new (std::nothrow) symbolicate_options; }

void symbolicate_options_free(symbolicate_options* options) { delete options; }

symbolicate_status symbolicate_options_set(symbolicate_options* options, const char* name,
                                           const char* value) {
  return guarded([&] { symbolicate::c_api::set_option(options->edit(), name, value); }, options,
                 name, value);
}

symbolicate_status symbolicate_options_on_progress(symbolicate_options* options,
                                                   symbolicate_progress_fn* progress, void* user) {
  const auto call = [progress, user](const symbolicate::Progress& state) {
    progress(user, std::string(state.activity).c_str(), state.done, state.total);
  };
  return guarded([&] { options->edit().progress = call; }, options, progress);
}

symbolicate_status symbolicate_options_on_cancelled(symbolicate_options* options,
                                                    symbolicate_cancelled_fn* cancelled,
                                                    void* user) {
  const auto call = [cancelled, user] { return cancelled(user) != 0; };
  return guarded([&] { options->edit().cancelled = call; }, options, cancelled);
}

symbolicate_status symbolicate_options_keep_symbols(symbolicate_options* options) {
  return guarded([&] { options->kept = options->symbolicator(); }, options);
}

symbolicate_job* symbolicate_job_new() { return new (std::nothrow) symbolicate_job; }

void symbolicate_job_free(symbolicate_job* job) { delete job; }

symbolicate_status symbolicate_job_set(symbolicate_job* job, const char* name, const char* value) {
  return guarded([&] { job->value.set(name, value); }, job, name, value);
}

symbolicate_status symbolicate_job_add_bytes(symbolicate_job* job, const char* name,
                                             const void* bytes, size_t size) {
  const auto add = [&] {
    job->value.inputs.emplace_back(name, std::string_view(static_cast<const char*>(bytes), size));
  };
  return guarded(add, job, name, bytes);
}

symbolicate_status symbolicate_job_on_output(symbolicate_job* job, symbolicate_output_fn* output,
                                             void* user) {
  const auto call = [output, user](std::string_view name, std::string_view bytes) {
    output(user, std::string(name).c_str(), bytes.data(), bytes.size());
  };
  return guarded([&] { job->value.on_output = call; }, job, output);
}

symbolicate_status symbolicate_run(const symbolicate_options* options, const symbolicate_job* job,
                                   symbolicate_report** report) {
  return symbolicate_call(options, "run", job, report);
}

symbolicate_status symbolicate_call(const symbolicate_options* options, const char* command,
                                    const symbolicate_job* job, symbolicate_report** report) {
  const auto call = [&] { return call_command(command, options->symbolicator(), job->value); };
  return create(report, call, options, command, job);
}

void symbolicate_report_free(symbolicate_report* report) { delete report; }

int symbolicate_report_exit_code(const symbolicate_report* report) {
  return report != nullptr ? report->exit_code : 1;
}

const char* symbolicate_report_output(const symbolicate_report* report) {
  return report != nullptr ? report->output.c_str() : "";
}

const char* symbolicate_report_json(const symbolicate_report* report) {
  return report != nullptr ? report->json.c_str() : "";
}

const char* symbolicate_report_answer(const symbolicate_report* report, const char* form) {
  if (report == nullptr || form == nullptr) {
    return nullptr;
  }
  if (const auto found = report->answers.find(form); found != report->answers.end()) {
    return found->second.c_str();
  }
  return std::string_view(form) == "json" ? report->json.c_str() : nullptr;
}
