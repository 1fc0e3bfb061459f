/* Calls every function of release 1.0.0, and sets every setting. */

#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <symbolicate/symbolicate_c.h>

#define BROWSER_ID "D3305EED0123456789ABCDEF012345670"
#define OK(call) assert((call) == SYMBOLICATE_OK)

static void count_progress(void* calls, const char* activity, uint64_t done, uint64_t total) {
  *(int*)calls += strcmp(activity, "profiles") == 0 && done == total;
}

static int is_set(void* flag) { return *(int*)flag; }

static void keep_output(void* text, const char* name, const void* bytes, size_t size) {
  snprintf(text, 256, "%s: %.*s", name, (int)size, (const char*)bytes);
}

static void add_frame(void* text, size_t index, const char* function, const char* file,
                      uint32_t line) {
  sprintf(strchr(text, 0), "%d %s %s:%d\n", (int)index, function, file ? file : "-", (int)line);
}

static symbolicate_options* every_option(void) {
  static const char* const settings[][2] = {
      {"symbols", "symbols.zip"}, {"symbols", "t.sym"}, {"apks", "app.apk"}, {"abi", "arm64-v8a"},
      {"system", "false"}, {"sysroot", "."}, {"ignore_id", "false"}, {"offline", "true"},
      {"servers", "http://127.0.0.1:1"}, {"debuginfod", "http://127.0.0.1:1"},
      {"symsrv", "http://127.0.0.1:1"}, {"network_timeout_seconds", "30"}, {"cache", "true"},
      {"cache_dir", "cache"}, {"max_cache_bytes", "1000000"}, {"jobs", "2"}, {"encoding", "cp1252"},
      {"max_unpacked_bytes", "100000000"}, {"worker", ""}, {"worker_timeout_seconds", "120"}};
  symbolicate_options* options = symbolicate_options_new();
  for (size_t i = 0; i < sizeof settings / sizeof *settings; ++i) {
    OK(symbolicate_options_set(options, settings[i][0], settings[i][1]));
  }
  assert(symbolicate_options_set(options, "colour", "red") == 2);
  assert(strstr(symbolicate_last_error(), "colour"));
  return options;
}

static void run_on_files(symbolicate_options* options) {
  static const char* const settings[][2] = {
      {"inputs", "profiles.zip"}, {"output", "out.zip"}, {"format", "processed"}, {"gzip", "false"},
      {"split_pages", "false"}, {"cpu", "false"}, {"measured_only", "true"}, {"thread", "Gecko"},
      {"process", "Parent"}, {"min_coverage", "100"}, {"require_verified", "true"}};
  symbolicate_job* job = symbolicate_job_new();
  for (size_t i = 0; i < sizeof settings / sizeof *settings; ++i) {
    OK(symbolicate_job_set(job, settings[i][0], settings[i][1]));
  }
  int finished = 0;
  int stop = 0;
  OK(symbolicate_options_on_progress(options, count_progress, &finished));
  OK(symbolicate_options_on_cancelled(options, is_set, &stop));

  symbolicate_report* report = NULL;
  OK(symbolicate_run(options, job, &report));
  assert(finished > 0 && symbolicate_report_exit_code(report) == 0);
  assert(strcmp(symbolicate_report_output(report), "out.zip") == 0);
  assert(strstr(symbolicate_report_json(report), "\"game.example/cycle_1.json\""));
  symbolicate_report_free(report);

  stop = 1;
  assert(symbolicate_run(options, job, &report) == 3 && report == NULL);
  OK(symbolicate_job_set(job, "from_marker", "start"));
  OK(symbolicate_job_set(job, "to_marker", "end"));
  symbolicate_job_free(job);
}

static void run_in_memory(const symbolicate_options* options) {
  static const char profile[] = "main;work 3\n";
  char output[256] = "";
  symbolicate_job* job = symbolicate_job_new();
  symbolicate_report* report = NULL;
  OK(symbolicate_job_add_bytes(job, "p.txt", profile, strlen(profile)));
  OK(symbolicate_job_set(job, "format", "folded"));
  OK(symbolicate_job_on_output(job, keep_output, output));
  OK(symbolicate_run(options, job, &report));
  assert(strstr(output, "p.folded: ") == output && strstr(output, "main;work 3\n"));
  symbolicate_report_free(report);
  symbolicate_job_free(job);
}

static void look_up(const symbolicate_options* options) {
  const uint64_t addresses[] = {5, 0x1950, 0x1004};
  char frames[256] = "";
  symbolicate_module* module = NULL;
  symbolicate_report* report = NULL;
  OK(symbolicate_open(options, "libbrowser.so", BROWSER_ID, &module));
  OK(symbolicate_lookup(module, addresses, 2, add_frame, frames));
  OK(symbolicate_module_report(module, &report));
  assert(strstr(symbolicate_report_json(report), "\"resolved\""));
  symbolicate_report_free(report);
  symbolicate_module_free(module);

  OK(symbolicate_open_file(options, "libpond.so", NULL, &module));
  OK(symbolicate_lookup(module, addresses + 2, 1, add_frame, frames));
  symbolicate_module_free(module);
  assert(strcmp(frames, "1 js::gc::Mark(Cell*) inline.h:90\n1 js::gc::Collect() browser.cpp:1001\n"
                        "0 arm64 /src/pond.c:6\n") == 0);
  assert(symbolicate_open_file(options, "t.sym", BROWSER_ID, &module) == 1);
}

int main(void) {
  assert(strncmp(symbolicate_version(), "1.", 2) == 0);
  symbolicate_options* options = every_option();
  look_up(options);
  run_in_memory(options);
  run_on_files(options);
  symbolicate_options_free(options);
  puts("passed");
}
