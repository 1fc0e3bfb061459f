#include "symbolicator/c_api/settings.h"

namespace symbolicate::c_api {
namespace {

bool set_selection(const Setting& set, Selection& part) {
  return set("measured_only", part.measured_only) ||
         set("from_marker", "to_marker", part.between) ||
         set("range_start", "range_end", part.range,
             {0, std::numeric_limits<double>::infinity()}) ||
         set("thread", part.thread) || set("process", part.process) || set("focus", part.focus) ||
         set("ignore", part.ignore) || set("hide", part.hide) || set("no_inline", part.no_inline) ||
         set("collapse_recursion", part.collapse_recursion) || set("js_only", part.js_only) ||
         set("no_idle", part.no_idle);
}

/// What most jobs have.
bool set_shared(const Setting& set, auto& job) {
  return set_selection(set, job.selection) ||
         set.percentage("min_coverage", job.gates.min_coverage) ||
         set("require_verified", job.gates.require_verified);
}

bool set_weighing(const Setting& set, auto& job) {
  return set("cpu", job.cpu) || set("metric", job.metric);
}

bool set_source_access(const Setting& set, SourceAccess& access) {
  return set("source_dirs", access.directories) || set("source_mappings", access.mappings);
}

}  // namespace

void refuse_setting(std::string_view name) {
  throw UsageError(fmt::format("there is no setting called '{}'", name));
}

void set_option(Options& options, std::string_view name, std::string_view value) {
  const Setting set(name, value);
  if (!(set("symbols", options.symbols) || set("apks", options.apks) || set("abi", options.abi) ||
        set("system", options.system) || set("sysroot", options.sysroot) ||
        set("ignore_id", options.ignore_id) || set("servers", options.servers) ||
        set("debuginfod", options.debuginfod) || set("symsrv", options.symsrv) ||
        set("offline", options.offline) ||
        set("network_timeout_seconds", options.network_timeout_seconds) ||
        set("cache", options.cache) || set("cache_dir", options.cache_dir) ||
        set("max_cache_bytes", options.max_cache_bytes) || set("jobs", options.jobs) ||
        set("encoding", options.encoding) ||
        set("max_unpacked_bytes", options.max_unpacked_bytes) ||
        set("max_open_bytes", options.max_open_bytes) || set("worker", options.worker) ||
        set("worker_timeout_seconds", options.worker_timeout_seconds))) {
    refuse_setting(name);
  }
}

bool set_field(const Setting& set, Job& job) {
  return set("output", job.output) || set("format", job.format) || set("gzip", job.gzip) ||
         set("split_pages", job.split_pages) || set_source_access(set, job.source) ||
         set_weighing(set, job) || set_shared(set, job);
}

bool set_field(const Setting& set, MergeJob& job) {
  return set("by_name", job.by_name) || set_field(set, job.run);
}

bool set_field(const Setting& set, CheckJob& job) {
  return set("gap_milliseconds", job.expected.gap_milliseconds) ||
         set("gap_intervals", job.expected.gap_intervals) ||
         set("expected_threads", job.expected.threads) || set("allow", job.allow) ||
         set_shared(set, job);
}

bool set_field(const Setting& set, TopJob& job) {
  return set("by", job.by,
             {"function", "library", "file", "line", "thread", "process", "category"}) ||
         set("sort", job.sort, {"self", "total"}) || set_weighing(set, job) || set_shared(set, job);
}

bool set_field(const Setting& set, DiffJob& job) {
  return set("fail_above", job.fail_above) || set("output", job.output) ||
         set("split_pages", job.split_pages) || set("confidence", job.confidence) ||
         set_source_access(set, job.source) || set_weighing(set, job) || set_shared(set, job);
}

bool set_field(const Setting& set, ShowJob& job) {
  return set("function", job.function) || set("assembly", job.assembly) ||
         set_source_access(set, job.source) || set_weighing(set, job) || set_shared(set, job);
}

bool set_field(const Setting& set, ReadJob& job) { return set_selection(set, job.selection); }

bool set_field(const Setting& set, IoQuery& job) {
  return set("pid", job.pid) || set("executable", job.executable) ||
         set("allowlists", job.allowlists) || set("all_files", job.all_files);
}

bool set_field(const Setting& set, DumpJob& job) {
  return set("binary", job.binary) || set("debug_id", job.debug_id) || set("output", job.output) ||
         set("store", job.store);
}

bool set_field(const Setting& set, CacheJob& job) {
  return set("action", job.action, {"path", "list", "prune"});
}

bool set_field(const Setting& set, ServerOptions& job) {
  return set("profile", job.profile) || set("host", job.host) || set("port", job.port) ||
         set("base_path", job.base_path) || set("max_request_bytes", job.max_request_bytes) ||
         set_source_access(set, job.source);
}

}  // namespace symbolicate::c_api
