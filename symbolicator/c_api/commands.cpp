#include "symbolicator/c_api/commands.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/json/writer.h"
#include "symbolicate/cache.h"
#include "symbolicator/c_api/settings.h"

namespace symbolicate::c_api {
namespace {

constexpr std::size_t ranking_rows = 20;
constexpr std::size_t table_rows = 10;

/// `job`, with the settings of `request`.
template <typename AnyJob>
AnyJob with_settings(AnyJob job, const Request& request) {
  for (const auto& [name, value] : request.settings) {
    if (!set_field(Setting(name, value), job)) {
      throw UsageError(fmt::format("this command has no setting called '{}'", name));
    }
  }
  return job;
}

Outcome call_run(const Symbolicator& symbolicator, const Request& request) {
  return {symbolicator.run(
      with_settings(Job{.inputs = request.inputs, .on_output = request.on_output}, request))};
}

Outcome call_merge(const Symbolicator& symbolicator, const Request& request) {
  const MergeJob job =
      with_settings(MergeJob{{.inputs = request.inputs, .on_output = request.on_output}}, request);
  return {merge(symbolicator, job.run, job.by_name ? MergeMode::by_name : MergeMode::processes)};
}

Outcome call_check(const Symbolicator& symbolicator, const Request& request) {
  return {check(symbolicator, with_settings(CheckJob{.inputs = request.inputs}, request))};
}

Outcome call_top(const Symbolicator& symbolicator, const Request& request) {
  const Ranking it = top(symbolicator, with_settings(TopJob{.inputs = request.inputs}, request));
  return {it.report, {{"json", to_json(it)}, {"text", to_text(it, ranking_rows)}}};
}

Outcome call_diff(const Symbolicator& symbolicator, const Request& request) {
  const Comparison it =
      diff(symbolicator, with_settings(DiffJob{request.inputs[0], request.inputs[1]}, request));
  return {
      it.report,
      {{"json", to_json(it)}, {"text", to_text(it, table_rows)}, {"markdown", to_markdown(it)}}};
}

Outcome call_show(const Symbolicator& symbolicator, const Request& request) {
  const Listing it = show(symbolicator, with_settings(ShowJob{.inputs = request.inputs}, request));
  return {it.report,
          {{"json", to_json(it)}, {"text", it.name.empty() ? "" : to_text(it, table_rows)}}};
}

Outcome call_read(const Symbolicator& symbolicator, const Request& request) {
  return {read_profiles(symbolicator, with_settings(ReadJob{.inputs = request.inputs}, request),
                        request.on_profile)};
}

Outcome call_io(const Symbolicator& symbolicator, const Request& request) {
  const IoReport it = analyze_io(symbolicator, with_settings(IoQuery{request.inputs[0]}, request));
  return {{.warnings = it.warnings, .failed_gates = it.failed_gates},
          {{"json", to_json(it)},
           {"text", to_text(it)},
           {"csv", to_talos_counters(it)},
           {"files-csv", to_talos_files(it)}}};
}

Outcome call_dump_syms(const Symbolicator& symbolicator, const Request& request) {
  Report report;
  json::Writer out;
  const auto written = dump_symbols(symbolicator, with_settings(DumpJob{}, request));
  out.begin_object().key("files").array(written, [&](const Dumped& it) {
    out.begin_object().key("path").string(it.path).key("name").string(it.module.debug_name);
    out.key("debug_id").string(it.module.debug_id).end_object();
    report.warnings.insert(report.warnings.end(), it.warnings.begin(), it.warnings.end());
  });
  return {std::move(report), {{"json", std::string(out.end_object().text())}}};
}

Outcome call_cache(const Symbolicator& symbolicator, const Request& request) {
  const CacheJob::Action action = with_settings(CacheJob{}, request).action;
  std::vector<CacheEntry> entries;
  if (action == CacheJob::Action::list) {
    entries = list_cache(symbolicator);
  } else if (action == CacheJob::Action::prune) {
    entries = prune_cache(symbolicator, symbolicator.options().max_cache_bytes);
  }
  json::Writer out;
  out.begin_object().key("directory").string(cache_directory(symbolicator));
  out.key("entries").array(entries, [&](const CacheEntry& it) {
    out.begin_object().key("path").string(it.path).key("source").string(it.source);
    out.key("bytes").integer(it.bytes).key("last_used").number(static_cast<double>(it.last_used));
    out.end_object();
  });
  return {{}, {{"json", std::string(out.end_object().text())}}};
}

Outcome call_serve(const Symbolicator& symbolicator, const Request& request) {
  ServerOptions options{.max_open_bytes = symbolicator.options().max_open_bytes};
  if (request.on_output) {
    options.on_ready = [&](const ServerAddress& address) {
      json::Writer out;
      out.begin_object().key("url").string(address.url);
      out.key("profiler_link").string_or_null(address.profiler_link).end_object();
      request.on_output("address", out.text());
    };
  }
  serve(symbolicator, with_settings(std::move(options), request));
  return {};
}

struct Command {
  enum class Callback : std::uint8_t { none, on_output, on_profile };

  std::string_view name;
  Outcome (*call)(const Symbolicator&, const Request&);
  std::optional<std::size_t> inputs{};  ///< How many it takes, if that is fixed.
  Callback callback = Callback::none;
};

constexpr std::array commands{
    Command{"run", call_run, {}, Command::Callback::on_output},
    Command{"merge", call_merge, {}, Command::Callback::on_output},
    Command{"check", call_check},
    Command{"top", call_top},
    Command{"diff", call_diff, 2},
    Command{"show", call_show},
    Command{"read", call_read, {}, Command::Callback::on_profile},
    Command{"io", call_io, 1},
    Command{"dump-syms", call_dump_syms, 0},
    Command{"cache", call_cache, 0},
    Command{"serve", call_serve, 0, Command::Callback::on_output},
};

void require_fit(const Command& command, const Request& request) {
  if (command.inputs && *command.inputs != request.inputs.size()) {
    throw UsageError(fmt::format("the number of inputs of {} must be {}, and is {}", command.name,
                                 *command.inputs, request.inputs.size()));
  }
  if (request.on_output && command.callback != Command::Callback::on_output) {
    throw UsageError(fmt::format("{} takes no `on_output`", command.name));
  }
  if (const bool is_needed = command.callback == Command::Callback::on_profile;
      is_needed != static_cast<bool>(request.on_profile)) {
    throw UsageError(
        fmt::format("{} {} `on_profile`", command.name, is_needed ? "needs" : "takes no"));
  }
}

}  // namespace

void Request::set(std::string_view name, std::string_view value) {
  const auto any_takes_it = [&](auto... jobs) {
    return (set_field(Setting(name, value), jobs) || ...);
  };
  if (name == "inputs") {
    inputs.emplace_back(std::string(value));
  } else if (any_takes_it(MergeJob{}, CheckJob{}, TopJob{}, DiffJob{"", ""}, ShowJob{}, IoQuery{""},
                          DumpJob{}, CacheJob{}, ServerOptions{})) {
    settings.emplace_back(name, value);
  } else {
    refuse_setting(name);
  }
}

Outcome call_command(std::string_view name, const Symbolicator& symbolicator,
                     const Request& request) {
  const auto* const command = std::ranges::find(commands, name, &Command::name);
  if (command == commands.end()) {
    throw UsageError(fmt::format("there is no command called '{}'", name));
  }
  require_fit(*command, request);
  return command->call(symbolicator, request);
}

}  // namespace symbolicate::c_api
