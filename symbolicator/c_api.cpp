#include <array>
#include <cstring>
#include <memory>
#include <new>

#include "symbolicate/stacks.h"
#include "symbolicate/symbolicate_c.h"
#include "symbolicate/symbolicator.h"
#include "symbolicator/settings.h"

struct symbolicate_options {
  symbolicate::Options value;
};

struct symbolicate_job {
  symbolicate::Job value;
};

struct symbolicate_report {
  explicit symbolicate_report(const symbolicate::Report& report)
      : exit_code(symbolicate::exit_code(report)), output(report.output), json(to_json(report)) {}

  int exit_code;
  std::string output;
  std::string json;
};

struct symbolicate_module {
  explicit symbolicate_module(symbolicate::Module module) : value(std::move(module)) {}

  symbolicate::Module value;
};

namespace {

using symbolicate::Symbolicator;

/// Of a fixed size, so that reporting a lack of memory needs none.
thread_local std::array<char, 4096> last_error;

symbolicate_status fail(symbolicate_status status, const char* message) noexcept {
  std::strncpy(last_error.data(), message, last_error.size() - 1);
  return status;
}

/// Runs `step`, if none of the pointers that it needs is null.
template <typename Step, typename... Pointers>
symbolicate_status guarded(const Step& step, Pointers... needed) noexcept {
  if (((needed == nullptr) || ...)) {
    return fail(SYMBOLICATE_USAGE_ERROR, "a required argument is null");
  }
  try {
    step();
    return SYMBOLICATE_OK;
  } catch (const symbolicate::Cancelled& cancelled) {
    return fail(SYMBOLICATE_CANCELLED, cancelled.what());
  } catch (const symbolicate::UsageError& error) {
    return fail(SYMBOLICATE_USAGE_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return fail(SYMBOLICATE_ERROR, "out of memory");
  } catch (const std::exception& error) {
    return fail(SYMBOLICATE_ERROR, error.what());
  } catch (...) {
    return fail(SYMBOLICATE_ERROR, "a callback threw an exception");
  }
}

/// Sets `*result` to a handle of what `make` returns, or to null.
template <typename Handle, typename Make, typename... Pointers>
symbolicate_status create(Handle** result, const Make& make, Pointers... needed) noexcept {
  if (result != nullptr) {
    *result = nullptr;
  }
  return guarded([&] { *result = std::make_unique<Handle>(make()).release(); }, result, needed...);
}

std::string or_empty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace

// The version is a view of a literal, so it ends in NUL.
const char* symbolicate_version() { return symbolicate::version().data(); }

const char* symbolicate_last_error() { return last_error.data(); }

symbolicate_options* symbolicate_options_new() { return new (std::nothrow) symbolicate_options; }

void symbolicate_options_free(symbolicate_options* options) { delete options; }

symbolicate_status symbolicate_options_set(symbolicate_options* options, const char* name,
                                           const char* value) {
  return guarded([&] { set_by_name(options->value, name, value); }, options, name, value);
}

symbolicate_status symbolicate_options_on_progress(symbolicate_options* options,
                                                   symbolicate_progress_fn* progress, void* user) {
  const auto call = [progress, user](const symbolicate::Progress& state) {
    progress(user, std::string(state.activity).c_str(), state.done, state.total);
  };
  return guarded([&] { options->value.progress = call; }, options, progress);
}

symbolicate_status symbolicate_options_on_cancelled(symbolicate_options* options,
                                                    symbolicate_cancelled_fn* cancelled,
                                                    void* user) {
  const auto call = [cancelled, user] { return cancelled(user) != 0; };
  return guarded([&] { options->value.cancelled = call; }, options, cancelled);
}

symbolicate_job* symbolicate_job_new() { return new (std::nothrow) symbolicate_job; }

void symbolicate_job_free(symbolicate_job* job) { delete job; }

symbolicate_status symbolicate_job_set(symbolicate_job* job, const char* name, const char* value) {
  return guarded([&] { set_by_name(job->value, name, value); }, job, name, value);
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
  return create(report, [&] { return Symbolicator(options->value).run(job->value); }, options, job);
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

symbolicate_status symbolicate_open(const symbolicate_options* options, const char* debug_name,
                                    const char* debug_id, symbolicate_module** module) {
  const auto open = [&] {
    return Symbolicator(options->value)
        .open({.debug_name = debug_name, .debug_id = or_empty(debug_id)});
  };
  return create(module, open, options, debug_name);
}

symbolicate_status symbolicate_open_file(const symbolicate_options* options, const char* path,
                                         const char* debug_id, symbolicate_module** module) {
  const auto open = [&] {
    return Symbolicator(options->value).open_file(path, or_empty(debug_id));
  };
  return create(module, open, options, path);
}

void symbolicate_module_free(symbolicate_module* module) { delete module; }

symbolicate_status symbolicate_module_report(const symbolicate_module* module,
                                             symbolicate_report** report) {
  return create(
      report, [&] { return symbolicate::Report{.modules = {module->value.report()}}; }, module);
}

symbolicate_status symbolicate_lookup(const symbolicate_module* module, const uint64_t* addresses,
                                      size_t count, symbolicate_frame_fn* frame, void* user) {
  if (count == 0) {
    return SYMBOLICATE_OK;
  }
  const auto look_up = [&] {
    module->value.lookup({addresses, count}, [&](size_t index, auto frames) {
      for (const auto& [function, file, line] : frames) {
        frame(user, index, function.c_str(), file.empty() ? nullptr : file.c_str(), line);
      }
    });
  };
  return guarded(look_up, module, addresses, frame);
}

symbolicate_status symbolicate_lookup_details(const symbolicate_module* module,
                                              const uint64_t* addresses, size_t count,
                                              symbolicate_detailed_frame_fn* frame, void* user) {
  if (count == 0) {
    return SYMBOLICATE_OK;
  }
  const auto look_up = [&] {
    module->value.lookup_details({addresses, count}, [&](size_t index, auto frames) {
      for (const symbolicate::DetailedFrame& it : frames) {
        frame(user, index, it.function.c_str(), it.file.empty() ? nullptr : it.file.c_str(),
              it.line, it.column, it.function_start);
      }
    });
  };
  return guarded(look_up, module, addresses, frame);
}

symbolicate_status symbolicate_module_base_address(const symbolicate_module* module,
                                                   uint64_t* base) {
  const auto tell = [&] {
    const auto known = module->value.base_address();
    if (!known) {
      throw symbolicate::Error("these symbols do not tell where the module was linked");
    }
    *base = *known;
  };
  return guarded(tell, module, base);
}

symbolicate_status symbolicate_stacks(const symbolicate_options* options, const void* log,
                                      size_t size, symbolicate_output_fn* output, void* user,
                                      symbolicate_report** report) {
  const auto name = [&] {
    symbolicate::StackNamer namer((Symbolicator(options->value)));
    const std::string named = namer.name({static_cast<const char*>(log), size});
    output(user, "", named.data(), named.size());
    return symbolicate::Report(namer.report());
  };
  return create(report, name, options, log, output);
}
