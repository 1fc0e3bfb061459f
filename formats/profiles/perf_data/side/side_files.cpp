#include "formats/profiles/perf_data/side/side_files.h"

#include <algorithm>

#include "base/bytes/text_stream.h"
#include "base/errors.h"
#include "base/os/environment.h"
#include "base/os/paths.h"
#include "base/scan.h"
#include "formats/profiles/perf_data/side/kallsyms.h"
#include "formats/symbols/native/build_id.h"
#include "formats/symbols/native/sysroot.h"

namespace symbolicate::perf_data {
namespace {

/// What a side file is listed under; empty for a file of another kind.
std::string_view side_file_key(std::string_view name) {
  consume_suffix(name, ".gz");
  return contains(to_lower(name), "kallsyms") ? "kallsyms" : parse_side_file_name(name) ? name : "";
}

std::string content_of_own(const std::string& path) {
  return has_kernel_files() && is_regular_file(path)
             ? std::string(read_all(*file_on_disk(path).open()).view())
             : "";
}

std::size_t common_start(std::string_view a, std::string_view b) {
  return static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
}

}  // namespace

std::optional<SideFileName> parse_side_file_name(std::string_view path) {
  std::string_view name = base_name(path);
  const std::string_view kind = take_until(name, '-');
  const auto pid = take_decimal(name);
  const std::uint64_t tid =
      (consume_prefix(name, "-") ? take_decimal(name) : pid).value_or(pid.value_or(0));
  if (!pid || *pid > INT32_MAX || tid > INT32_MAX) {
    return std::nullopt;
  }
  const event::Task task{static_cast<event::Id>(*pid), static_cast<event::Id>(tid)};
  if (kind == "jit" && name.ends_with(".dump")) {
    return SideFileName{SideFileName::Kind::jitdump, task};
  }
  if (kind == "perf" && name == ".map") {
    return SideFileName{SideFileName::Kind::perf_map, task};
  }
  if (kind == "marker" && name == ".txt") {
    return SideFileName{SideFileName::Kind::markers, task};
  }
  return std::nullopt;
}

SideFiles::SideFiles(Recording& recording, const ReadContext& context, const Features& features)
    : recording_(recording),
      options_(context.options),
      // Another machine's process of the same number has nothing to do with ours.
      has_recorded_paths_(options_.system &&
                          (!Sysroot(options_.sysroot).is_host() || features.host.empty() ||
                           features.host == trim(content_of_own("/proc/sys/kernel/hostname")))) {
  if (context.finder == nullptr) {
    return;
  }
  const auto is_wanted = [](std::string_view name) { return !side_file_key(name).empty(); };
  const std::string_view own = context.file->location;
  for (const FileRef& file : context.finder->find_side_files(is_wanted)) {
    // In a zip of many recordings, each has its own.
    FileRef& nearest =
        given_.try_emplace(std::string(side_file_key(base_name(file.name))), file).first->second;
    if (common_start(file.location, own) > common_start(nearest.location, own)) {
      nearest = file;
    }
  }
}

std::optional<FileRef> SideFiles::find(std::string_view path) const {
  if (const auto found = given_.find(base_name(path)); found != given_.end()) {
    return found->second;
  }
  const auto found = has_recorded_paths_ ? Sysroot(options_.sysroot).find_file(path) : std::nullopt;
  return found ? std::optional(file_on_disk(*found)) : std::nullopt;
}

std::optional<FileRef> SideFiles::own_kallsyms(std::string_view build_id) const {
  const std::string path = own_kallsyms_path;
  const bool is_ours = options_.system && !build_id.empty() && is_regular_file(path) &&
                       build_id == build_id_in_notes(content_of_own("/sys/kernel/notes"), true);
  return is_ours ? std::optional(file_on_disk(path)) : std::nullopt;
}

void SideFiles::read(const FileRef& file, const std::function<void(Stream&)>& use) const {
  const std::uint64_t limit = options_.max_unpacked_bytes;
  try {
    use(*remove_byte_order_mark(unpack(file.open(), limit), limit).stream);
  } catch (const Error& error) {
    rethrow_if_fatal();
    recording_.warn("unreadable-side-file", file.location + " was not read: " + error.what());
  }
}

}  // namespace symbolicate::perf_data
