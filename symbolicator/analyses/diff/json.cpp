#include "base/json/writer.h"
#include "model/samples.h"
#include "symbolicator/analyses/diff/verdict.h"

namespace symbolicate {
namespace {

void write_change(const Change& change, json::Writer& out) {
  out.key("before").number(change.before).key("after").number(change.after);
  out.key("change").number(change.difference());
  out.key("low").number(change.low.value_or(no_value));
  out.key("high").number(change.high.value_or(no_value));
  out.key("significant").boolean(change.significant());
  out.key("percent").number(change.percent().value_or(no_value));
}

void write_runs(const Runs& runs, json::Writer& out) {
  const auto number = [&](double value) { out.number(value); };
  out.key("runs").begin_object().key("before").array(runs.before, number);
  out.key("after").array(runs.after, number).end_object();
}

void write_names(std::string_view key, const std::vector<std::string>& names, json::Writer& out) {
  out.key(key).array(names, [&](const std::string& name) { out.string(name); });
}

void write_functions(std::string_view key, const std::vector<FunctionChange>& functions,
                     json::Writer& out) {
  out.key(key).array(functions, [&](const FunctionChange& function) {
    const auto& [name, self, total, library, script] = function;
    out.begin_object().key("name").string(name).key("library").string_or_null(library);
    write_change(self, out.key("script").string_or_null(script));
    write_change(total, out.key("total").begin_object());
    out.end_object().key("status");
    out.string_or_null(total.before == 0 ? "new" : (total.after == 0 ? "vanished" : ""));
    out.end_object();
  });
}

void write_cause(const Cause& cause, json::Writer& out) {
  out.begin_object().key("page").string(cause.page).key("name").string(cause.name);
  out.key("library").string_or_null(cause.library).key("script").string_or_null(cause.script);
  write_change(cause.change, out);
  write_runs(cause.runs, out);
  write_names("path", cause.path, out);
  out.key("caller").string_or_null(cause.caller);
  out.key("below").array(cause.below, [&](const Growth& growth) {
    out.begin_object().key("name").string(growth.name);
    out.key("library").string_or_null(growth.library);
    out.key("change").number(growth.change).end_object();
  });
  out.end_object();
}

void write_page_change(const PageChange& page, json::Writer& out) {
  out.begin_object().key("name").string(page.name);
  out.key("runs_before").integer(page.runs_before).key("runs_after").integer(page.runs_after);
  write_change(page.total, out);
  write_runs(page.runs, out);
  if (out.key("sensitivity"); page.sensitivity) {
    out.begin_object().key("percent").number(page.sensitivity->percent);
    out.key("runs_for_half").integer(page.sensitivity->runs_for_half).end_object();
  } else {
    out.null();
  }
  write_functions("functions", page.functions, out);
  write_functions("callers", page.callers, out);
  out.end_object();
}

}  // namespace

std::string to_json(const Comparison& comparison) {
  json::Writer out;
  out.begin_object().key("verdict").string(verdict_of(comparison).text);
  out.key("metric").string(comparison.metric).key("unit").string(comparison.unit);
  out.key("confidence").number(comparison.confidence);
  out.key("causes").array(comparison.causes, [&](const Cause& it) { write_cause(it, out); });
  out.key("pages").array(comparison.pages,
                         [&](const PageChange& it) { write_page_change(it, out); });
  write_names("only_before", comparison.only_before, out);
  write_names("only_after", comparison.only_after, out);
  write_functions("functions", comparison.functions, out);
  return std::string(out.end_object().text()) + "\n";
}

}  // namespace symbolicate
