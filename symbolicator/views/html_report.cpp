#include "symbolicator/views/html_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/text.h"
#include "symbolicator/views/assets.h"
#include "symbolicator/views/markup.h"

namespace symbolicate {
namespace {

std::vector<Notice> all_notices(const Report& report) {
  std::vector<Notice> notices;
  notices.reserve(report.errors.size() + report.failed_gates.size() + report.warnings.size());
  for (const std::string& error : report.errors) {
    notices.push_back({"", {"failed", error}});
  }
  for (const std::string& gate : report.failed_gates) {
    notices.push_back({"", {"gate", gate}});
  }
  for (const Warning& warning : report.warnings) {
    notices.push_back({"", warning});
  }
  for (const ProfileReport& profile : report.profiles) {
    std::ranges::move(notices_of(profile), std::back_inserter(notices));
  }
  return notices;
}

void write_module_health(json::Writer& out, const ModuleReport& module) {
  out.begin_object().key("name").string(printable(module.name));
  out.key("status").string(to_string(module.status));
  out.key("share").number(module.share).key("unnamedShare").number(module.unnamed_share);
  out.key("addresses").integer(module.addresses).key("resolved").integer(module.resolved);
  out.key("cause").string(module.cause).key("remedy").string(module.remedy);
  out.key("details").begin_array();
  if (module.source.empty()) {
    for (const Attempt& attempt : module.tried) {
      out.string(attempt.source + ": " + attempt.outcome);
    }
  } else {
    out.string(module.file.empty() ? module.source : module.file);
  }
  for (const Warning& warning : module.warnings) {
    out.string(warning.message);
  }
  out.end_array().end_object();
}

}  // namespace

std::string label_of(const ProfileReport& profile) {
  return std::string(base_name(profile.input)) +
         (profile.member.empty() ? "" : ": " + profile.member);
}

std::vector<Notice> notices_of(const ProfileReport& profile) {
  std::vector<Notice> notices;
  notices.reserve(profile.warnings.size() + 1);
  if (profile.status == ProfileStatus::failed) {
    notices.push_back({label_of(profile), {"failed", profile.error}});
  }
  for (const Warning& warning : profile.warnings) {
    notices.push_back({label_of(profile), warning});
  }
  return notices;
}

void write_notices(json::Writer& out, std::span<const Notice> notices) {
  out.key("notices").array(notices, [&](const Notice& it) {
    out.begin_object().key("profile").string(printable(it.profile));
    out.key("code").string(it.warning.code).key("message").string(printable(it.warning.message));
    out.key("note").boolean(it.warning.note).end_object();
  });
}

void write_health(json::Writer& out, const Report& report) {
  out.key("report").begin_object().key("profiles").integer(report.profiles.size());
  out.key("coverage").number(report.coverage);
  write_notices(out, all_notices(report));
  out.key("modules").array(report.modules,
                           [&](const ModuleReport& it) { write_module_health(out, it); });
  out.end_object();
}

void write_html(std::string_view title, std::string_view data, Sink& out) {
  out.write(fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>{}</title>
<style>
{}</style>
</head>
<body>
<noscript>This report needs JavaScript.</noscript>
)",
                        escape_markup(shorten(title, 200)), assets::style));
  out.write(json_element("data", data));
  out.write(fmt::format("<script>\n{}</script>\n</body>\n</html>\n", assets::script));
}

}  // namespace symbolicate
