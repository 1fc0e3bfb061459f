#include "formats/profiles/advice.h"

#include "base/scan.h"
#include "formats/profiles/xctrace/reader.h"

namespace symbolicate {
namespace {

constexpr const char* convert_etl = "convert it with: xperf -i X.etl -o X.csv";

/// An event trace log has no signature, but its first record names the logger and the file.
bool is_etl(std::string_view head) {
  using namespace std::string_view_literals;
  constexpr std::size_t first_record = 0x48;
  const auto type = head.substr(std::min(head.size(), first_record + 2), 2);
  const auto start = head.substr(0, 4096);
  return type == "\x01\xC0" || type == "\x02\xC0" ||
         (contains(start, ".\0e\0t\0l\0"sv) && contains(start, "\0\0\0\0"sv));
}

}  // namespace

std::string advice_for_file(std::string_view head) {
  if (is_etl(head)) {
    return std::string("it is a Windows event trace log; ") + convert_etl;
  }
  if (contains(trim(head), "\r") &&
      head.find_first_of(std::string_view("\n\0", 2)) == std::string_view::npos) {
    return R"(its lines end in a carriage return alone; convert it with: tr '\r' '\n')";
  }
  return {};
}

std::string advice_for_member(std::string_view path) {
  const auto name = base_name(path);
  if (name == "form.template" || name == "open.creq" || contains(path, "corespace/") ||
      contains(path, ".trace/")) {
    return "an Instruments trace cannot be read; convert it with: " +
           std::string(xctrace_export_command);
  }
  if (ends_with_ignoring_case(name, ".etl")) {
    return std::string("a Windows event trace log cannot be read; ") + convert_etl;
  }
  return {};
}

}  // namespace symbolicate
