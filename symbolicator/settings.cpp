#include "symbolicator/settings.h"

#include <fmt/core.h>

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
  Selection& part = job.selection;
  if (name == "from_marker" || name == "to_marker") {
    auto& markers = part.between ? *part.between : part.between.emplace();
    (name == "from_marker" ? markers.first : markers.second) = value;
  } else if (!(set("inputs", job.inputs) || set("output", job.output) ||
               set("format", job.format) || set("gzip", job.gzip) ||
               set("split_pages", job.split_pages) || set("cpu", job.cpu) ||
               set("metric", job.metric) || set("measured_only", part.measured_only) ||
               set("thread", part.thread) || set("process", part.process) ||
               set("min_coverage", job.gates.min_coverage) ||
               set("require_verified", job.gates.require_verified))) {
    set.refuse_name();
  }
}

}  // namespace symbolicate
