#include "symbolicator/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <concepts>
#include <limits>

#include "base/text.h"
#include "symbolicate/error.h"
#include "symbolicator/output/formats.h"

namespace symbolicate {
namespace {

class Setting {
 public:
  Setting(std::string_view name, std::string_view value) : name_(name), value_(value) {}

  /// Sets `field` and returns true, if `name` is this setting's.
  template <typename Field>
  bool operator()(std::string_view name, Field& field) const {
    if (name == name_) {
      assign(field);
    }
    return name == name_;
  }

  /// For an enumeration, whose values have the names `choices`.
  template <typename Choice>
  bool operator()(std::string_view name, Choice& field,
                  std::initializer_list<std::string_view> choices) const {
    if (name == name_) {
      const auto* const found = std::ranges::find(choices, value_);
      expect(found != choices.end(), fmt::format("one of {}", fmt::join(choices, ", ")));
      field = static_cast<Choice>(found - choices.begin());
    }
    return name == name_;
  }

  /// For two settings that make one field.
  template <typename Half>
  bool operator()(std::string_view first, std::string_view second,
                  std::optional<std::pair<Half, Half>>& field,
                  const std::pair<Half, Half>& usual = {}) const {
    if (first != name_ && second != name_) {
      return false;
    }
    auto& both = field ? *field : field.emplace(usual);
    assign(first == name_ ? both.first : both.second);
    return true;
  }

  [[noreturn]] void refuse_name() const {
    throw UsageError(fmt::format("there is no setting called '{}'", name_));
  }

 private:
  void expect(bool is_valid, std::string_view what) const {
    if (!is_valid) {
      throw UsageError(fmt::format("{}: '{}' is not {}", name_, value_, what));
    }
  }

  void assign(std::string& field) const { field = value_; }

  void assign(Input& field) const { field = Input(std::string(value_)); }

  void assign(double& field) const {
    const auto number = parse_real(value_);
    expect(number && *number >= 0, "a number of at least 0");
    field = number.value_or(0);
  }

  template <typename Element>
  void assign(std::vector<Element>& field) const {
    field.emplace_back(std::string(value_));
  }

  void assign(bool& field) const {
    expect(value_ == "true" || value_ == "false", "true or false");
    field = value_ == "true";
  }

  template <std::unsigned_integral Number>
  void assign(Number& field) const {
    const auto number = parse_decimal(value_);
    expect(number && *number <= std::numeric_limits<Number>::max(), "a count in range");
    field = static_cast<Number>(*number);
  }

  void assign(std::optional<double>& percent) const {
    const auto number = parse_real(value_);
    expect(number && *number >= 0 && *number <= 100, "a percentage");
    percent = number;
  }

  void assign(std::optional<Format>& field) const {
    const auto formats = output_formats();
    const auto found = std::ranges::find(formats, value_, &OutputFormat::name);
    expect(found != formats.end(), "a format");
    field = found->format;
  }

  std::string_view name_;
  std::string_view value_;
};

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

/// What every job has.
bool set_shared(const Setting& set, auto& job) {
  return set_selection(set, job.selection) || set("min_coverage", job.gates.min_coverage) ||
         set("require_verified", job.gates.require_verified);
}

bool set_weighing(const Setting& set, auto& job) {
  return set("cpu", job.cpu) || set("metric", job.metric);
}

bool set_source_access(const Setting& set, SourceAccess& access) {
  return set("source_dirs", access.directories) || set("source_mappings", access.mappings);
}

}  // namespace

void set_by_name(Options& options, std::string_view name, std::string_view value) {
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
        set("max_unpacked_bytes", options.max_unpacked_bytes) || set("worker", options.worker) ||
        set("worker_timeout_seconds", options.worker_timeout_seconds))) {
    set.refuse_name();
  }
}

void set_by_name(Job& job, std::string_view name, std::string_view value) {
  const Setting set(name, value);
  if (!(set("inputs", job.inputs) || set("output", job.output) || set("format", job.format) ||
        set("gzip", job.gzip) || set("split_pages", job.split_pages) || set_weighing(set, job) ||
        set_shared(set, job))) {
    set.refuse_name();
  }
}

void set_by_name(TopJob& job, std::string_view name, std::string_view value) {
  const Setting set(name, value);
  if (!(set("inputs", job.inputs) ||
        set("by", job.by,
            {"function", "library", "file", "line", "thread", "process", "category"}) ||
        set("sort", job.sort, {"self", "total"}) || set_weighing(set, job) ||
        set_shared(set, job))) {
    set.refuse_name();
  }
}

void set_by_name(DiffJob& job, std::string_view name, std::string_view value) {
  const Setting set(name, value);
  // A rise may be of more than 100 percent.
  if (double most = 0; set("fail_above", most)) {
    job.fail_above = most;
  } else if (!(set("before", job.before) || set("after", job.after) || set("output", job.output) ||
               set("split_pages", job.split_pages) || set("confidence", job.confidence) ||
               set_source_access(set, job.source) || set_weighing(set, job) ||
               set_shared(set, job))) {
    set.refuse_name();
  }
}

void set_by_name(CheckJob& job, std::string_view name, std::string_view value) {
  const Setting set(name, value);
  if (!(set("inputs", job.inputs) || set("gap_milliseconds", job.expected.gap_milliseconds) ||
        set("gap_intervals", job.expected.gap_intervals) ||
        set("expected_threads", job.expected.threads) || set("allow", job.allow) ||
        set_shared(set, job))) {
    set.refuse_name();
  }
}

void set_by_name(ShowJob& job, std::string_view name, std::string_view value) {
  const Setting set(name, value);
  if (!(set("function", job.function) || set("inputs", job.inputs) ||
        set("assembly", job.assembly) || set_source_access(set, job.source) ||
        set_weighing(set, job) || set_shared(set, job))) {
    set.refuse_name();
  }
}

}  // namespace symbolicate
