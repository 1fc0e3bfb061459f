#include "symbolicate/report.h"

#include <algorithm>
#include <array>

#include "base/bytes/scratch.h"
#include "base/json/writer.h"

namespace symbolicate {
namespace {

constexpr unsigned report_version = 1;

void write_warnings(const std::vector<Warning>& warnings, json::Writer& out) {
  out.key("warnings").array(warnings, [&](const Warning& warning) {
    out.begin_object().key("code").string(warning.code).key("message").string(warning.message);
    out.key("note").boolean(warning.note).end_object();
  });
}

void write_texts(std::string_view key, const std::vector<std::string>& texts, json::Writer& out) {
  out.key(key).array(texts, [&](const std::string& text) { out.string(text); });
}

void write_profile(const ProfileReport& profile, json::Writer& out) {
  out.begin_object()
      .key("input")
      .string(profile.input)
      .key("member")
      .string_or_null(profile.member);
  out.key("status").string(to_string(profile.status)).key("error").string_or_null(profile.error);
  write_texts("outputs", profile.outputs, out);
  out.key("samples").integer(profile.samples);
  write_warnings(profile.warnings, out);
  out.end_object();
}

void write_module(const ModuleReport& module, json::Writer& out) {
  out.begin_object()
      .key("name")
      .string(module.name)
      .key("debug_id")
      .string_or_null(module.debug_id);
  out.key("status").string(to_string(module.status)).key("source").string_or_null(module.source);
  out.key("file").string_or_null(module.file);
  out.key("addresses").integer(module.addresses).key("resolved").integer(module.resolved);
  out.key("share").number(module.share).key("unnamed_share").number(module.unnamed_share);
  out.key("tried").array(module.tried, [&](const Attempt& attempt) {
    out.begin_object().key("source").string(attempt.source);
    out.key("outcome").string(attempt.outcome).end_object();
  });
  write_warnings(module.warnings, out);
  out.key("cause").string_or_null(module.cause).key("remedy").string_or_null(module.remedy);
  out.end_object();
}

}  // namespace

int exit_code(const Report& report) {
  if (!report.errors.empty() ||
      std::ranges::count(report.profiles, ProfileStatus::failed, &ProfileReport::status) > 0) {
    return 1;
  }
  return report.failed_gates.empty() ? 0 : 3;
}

std::string to_json(const Report& report) {
  json::Writer out;
  out.begin_object().key("version").integer(report_version);
  out.key("coverage").number(report.coverage).key("output").string_or_null(report.output);
  out.key("profiles").array(report.profiles, [&](auto& profile) { write_profile(profile, out); });
  out.key("modules").array(report.modules, [&](auto& module) { write_module(module, out); });
  write_warnings(report.warnings, out);
  write_texts("errors", report.errors, out);
  write_texts("failed_gates", report.failed_gates, out);
  return std::string(out.end_object().text()) + "\n";
}

std::string_view to_string(ProfileStatus status) {
  constexpr std::array names{"ok", "salvaged", "failed"};
  return names.at(static_cast<std::size_t>(status));
}

std::string_view to_string(ModuleStatus status) {
  constexpr std::array names{"resolved",  "unverified", "missing",    "mismatch",
                             "ambiguous", "corrupt",    "unreachable"};
  return names.at(static_cast<std::size_t>(status));
}

void write_report(const Report& report, const std::string& path) {
  write_file_atomically(path, to_json(report));
}

}  // namespace symbolicate
