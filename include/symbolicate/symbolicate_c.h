#pragma once

/* The C API. Settings are set by name, so that new ones never change a type or a function.
 * Strings end in NUL, and those passed in are copied. No exception leaves these functions.
 * Any number of threads may use one object at once, while none sets or frees it. */

#include <stddef.h>
#include <stdint.h>

#include "symbolicate/export.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The library's version, such as "1.0.0". */
SYMBOLICATE_API const char* symbolicate_version(void);

typedef enum symbolicate_status {
  SYMBOLICATE_OK = 0,
  SYMBOLICATE_ERROR = 1,
  /** The request itself is wrong: an unknown setting, a null argument, a path that is not there. */
  SYMBOLICATE_USAGE_ERROR = 2,
  SYMBOLICATE_CANCELLED = 3
} symbolicate_status;

/** Why this thread's last failed call failed. Valid until its next failure. */
SYMBOLICATE_API const char* symbolicate_last_error(void);

/** Who is at fault for a SYMBOLICATE_ERROR. */
typedef enum symbolicate_fault {
  SYMBOLICATE_FAULT_DATA = 0,
  /** A full disk, too little memory, too few descriptors, no worker program. */
  SYMBOLICATE_FAULT_MACHINE = 1,
  SYMBOLICATE_FAULT_NETWORK = 2
} symbolicate_fault;

/** That of this thread's last failed call. */
SYMBOLICATE_API symbolicate_fault symbolicate_last_fault(void);

/* Each `_new` returns null if memory runs out, and each `_free` accepts null. */

/** Where symbols come from, and what the work may use. */
typedef struct symbolicate_options symbolicate_options;

SYMBOLICATE_API symbolicate_options* symbolicate_options_new(void);
SYMBOLICATE_API void symbolicate_options_free(symbolicate_options* options);
/** `name` is a field of `Options` in options.h. A list grows by one value with each call.
 * Booleans are "true" or "false", and numbers are decimal. */
SYMBOLICATE_API symbolicate_status symbolicate_options_set(symbolicate_options* options,
                                                           const char* name, const char* value);

/** Called from any thread, never from two at once in one run. `total` is 0 if unknown. */
typedef void symbolicate_progress_fn(void* user, const char* activity, uint64_t done,
                                     uint64_t total);
SYMBOLICATE_API symbolicate_status symbolicate_options_on_progress(
    symbolicate_options* options, symbolicate_progress_fn* progress, void* user);

/** Polled from any thread. Once it returns other than 0, the work ends in SYMBOLICATE_CANCELLED. */
typedef int symbolicate_cancelled_fn(void* user);
SYMBOLICATE_API symbolicate_status symbolicate_options_on_cancelled(
    symbolicate_options* options, symbolicate_cancelled_fn* cancelled, void* user);

/** Has the calls with these options share their threads, workers and open symbols, until the
 * options are next set or freed. A file that has not changed is then not indexed again. The child
 * of a `fork` must neither use nor free them. */
SYMBOLICATE_API symbolicate_status symbolicate_options_keep_symbols(symbolicate_options* options);

/** What to symbolicate, and where the result goes. */
typedef struct symbolicate_job symbolicate_job;

SYMBOLICATE_API symbolicate_job* symbolicate_job_new(void);
SYMBOLICATE_API void symbolicate_job_free(symbolicate_job* job);
/** `name` is a field of `Job`, `Selection` or `Gates` in job.h, such as "inputs", "output",
 * "format" or "min_coverage". The pair `between` is "from_marker" and "to_marker", and `range`
 * is "range_start" and "range_end". docs/library.md lists the settings of the other commands. */
SYMBOLICATE_API symbolicate_status symbolicate_job_set(symbolicate_job* job, const char* name,
                                                       const char* value);
/** Adds an input in memory. The bytes are not copied, and must outlive the job. */
SYMBOLICATE_API symbolicate_status symbolicate_job_add_bytes(symbolicate_job* job, const char* name,
                                                             const void* bytes, size_t size);

/** Receives each output in order, from any thread, in place of its being stored. */
typedef void symbolicate_output_fn(void* user, const char* name, const void* bytes, size_t size);
SYMBOLICATE_API symbolicate_status symbolicate_job_on_output(symbolicate_job* job,
                                                             symbolicate_output_fn* output,
                                                             void* user);

typedef struct symbolicate_report symbolicate_report;

/** Sets `*report`, to null on failure. A profile or a gate that fails is no failure of the call:
 * see the report's exit code. */
SYMBOLICATE_API symbolicate_status symbolicate_run(const symbolicate_options* options,
                                                   const symbolicate_job* job,
                                                   symbolicate_report** report);

/** The same for any command: "run", "merge", "check", "top", "diff", "show", "io", "dump-syms",
 * "cache", "serve" or "read". A setting of the job that it does not have is a usage error. */
SYMBOLICATE_API symbolicate_status symbolicate_call(const symbolicate_options* options,
                                                    const char* command, const symbolicate_job* job,
                                                    symbolicate_report** report);

SYMBOLICATE_API void symbolicate_report_free(symbolicate_report* report);
/** The command line's verdict: 1 if anything failed, else 3 if a gate did, else 0. */
SYMBOLICATE_API int symbolicate_report_exit_code(const symbolicate_report* report);
/** Where the outputs are. Valid while the report lives, as are the next two. */
SYMBOLICATE_API const char* symbolicate_report_output(const symbolicate_report* report);
/** What `--report` writes. */
SYMBOLICATE_API const char* symbolicate_report_json(const symbolicate_report* report);
/** The command's answer in the form "json", "text", "markdown", "csv" or "files-csv"; null if it
 * has no such form. Every command has "json", which is what `--json` prints, else the report. */
SYMBOLICATE_API const char* symbolicate_report_answer(const symbolicate_report* report,
                                                      const char* form);

/* A symbolicated profile: `ProfileView` of profile_view.h, which describes the fields. No string
 * is null, and what is unknown is empty. */

#define SYMBOLICATE_NO_STACK UINT32_MAX
#define SYMBOLICATE_NO_ADDRESS UINT64_MAX

typedef struct symbolicate_frame {
  const char* function;
  const char* library;
  const char* file;
  const char* kind; /**< "native", "javascript", "label" or "address". */
  uint64_t address;
  uint32_t line;
  int inlined;
} symbolicate_frame;

typedef struct symbolicate_stack {
  uint32_t caller;
  uint32_t frame;
} symbolicate_stack;

typedef struct symbolicate_metric {
  const char* name;
  const char* unit;
} symbolicate_metric;

typedef struct symbolicate_marker {
  const char* name;
  const char* category;
  const char* phase; /**< "instant", "interval", "start" or "end". */
  const char* data;
  double start;
  double end;
  uint32_t stack;
} symbolicate_marker;

typedef struct symbolicate_thread {
  const char* name;
  const char* tid;
  const char* process;
  const char* pid;
  size_t sample_count;
  const double* times;
  const uint32_t* stacks;
  const double* const* values; /**< By metric, then by sample. */
  size_t marker_count;
  const symbolicate_marker* markers;
} symbolicate_thread;

typedef struct symbolicate_profile {
  const char* input;
  const char* member;
  const symbolicate_report* report; /**< Lists this one profile, with its warnings. */
  double start_time;
  size_t metric_count;
  const symbolicate_metric* metrics;
  size_t frame_count;
  const symbolicate_frame* frames;
  size_t stack_count;
  const symbolicate_stack* stacks;
  size_t thread_count;
  const symbolicate_thread* threads;
} symbolicate_profile;

/** Receives each profile of the command "read" in order, from any thread, and must free it. */
typedef void symbolicate_profile_fn(void* user, const symbolicate_profile* profile);
SYMBOLICATE_API symbolicate_status symbolicate_job_on_profile(symbolicate_job* job,
                                                              symbolicate_profile_fn* profile,
                                                              void* user);
SYMBOLICATE_API void symbolicate_profile_free(const symbolicate_profile* profile);

/** The open symbols of one module. It may outlive its options, but not their callbacks' data. */
typedef struct symbolicate_module symbolicate_module;

/** Finds a module's symbols in the sources. `debug_id` may be null, for a match by name. */
SYMBOLICATE_API symbolicate_status symbolicate_open(const symbolicate_options* options,
                                                    const char* debug_name, const char* debug_id,
                                                    symbolicate_module** module);
/** The same, by whatever is known; the rest is null. `id` is a debug id, a build id or another code
 * id, and `path` is where the binary was on the profiled machine. */
SYMBOLICATE_API symbolicate_status symbolicate_open_by(const symbolicate_options* options,
                                                       const char* debug_name, const char* id,
                                                       const char* path,
                                                       symbolicate_module** module);
/** Opens one symbol file, binary or APK. `debug_id`, if not null, picks among several, and is
 * checked. */
SYMBOLICATE_API symbolicate_status symbolicate_open_file(const symbolicate_options* options,
                                                         const char* path, const char* debug_id,
                                                         symbolicate_module** module);
SYMBOLICATE_API void symbolicate_module_free(symbolicate_module* module);
/** A report that lists this one module: where its symbols came from, and if they are verified. */
SYMBOLICATE_API symbolicate_status symbolicate_module_report(const symbolicate_module* module,
                                                             symbolicate_report** report);

/** One frame of the address at `index`. `file` is null and `line` 0 if unknown. The strings are
 * valid during the call. */
typedef void symbolicate_frame_fn(void* user, size_t index, const char* function, const char* file,
                                  uint32_t line);
/** Calls `frame`, on this thread and in order, for the frames at each module-relative address,
 * innermost first; not at all for an address without a symbol. */
SYMBOLICATE_API symbolicate_status symbolicate_lookup(const symbolicate_module* module,
                                                      const uint64_t* addresses, size_t count,
                                                      symbolicate_frame_fn* frame, void* user);

/** The same, with the column (0 if unknown) and the module-relative start of the function. */
typedef void symbolicate_detailed_frame_fn(void* user, size_t index, const char* function,
                                           const char* file, uint32_t line, uint32_t column,
                                           uint64_t function_start);
SYMBOLICATE_API symbolicate_status symbolicate_lookup_details(const symbolicate_module* module,
                                                              const uint64_t* addresses,
                                                              size_t count,
                                                              symbolicate_detailed_frame_fn* frame,
                                                              void* user);
/** What to subtract from an address as `nm` prints it. Fails if the symbols do not tell. */
SYMBOLICATE_API symbolicate_status symbolicate_module_base_address(const symbolicate_module* module,
                                                                   uint64_t* base);

/** Names the stack frames in a log, and passes the result to `output`, once, with the name "".
 * The report lists the modules. */
SYMBOLICATE_API symbolicate_status symbolicate_stacks(const symbolicate_options* options,
                                                      const void* log, size_t size,
                                                      symbolicate_output_fn* output, void* user,
                                                      symbolicate_report** report);

#ifdef __cplusplus
}
#endif
