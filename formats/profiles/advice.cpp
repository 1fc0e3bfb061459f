#include "formats/profiles/advice.h"

#include "base/scan.h"
#include "formats/profiles/xctrace/reader.h"

namespace symbolicate {

std::string advice_for_file(std::string_view head) {
  if (head.starts_with("version https://git-lfs.github.com/spec/")) {
    return "it is only a Git LFS pointer; get the file itself with: git lfs pull";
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
    return "no samples were read from its Windows traces; name one to learn why";
  }
  return {};
}

}  // namespace symbolicate
