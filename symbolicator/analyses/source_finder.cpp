#include "symbolicator/analyses/source_finder.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/errors.h"
#include "base/os/file.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "model/names/stable_name.h"

namespace symbolicate {
namespace {

/// With slashes, and without what surrounds a path in a URL or in Breakpad's "hg:REPO:PATH:REV".
std::string plain_source_path(std::string_view recorded) {
  static const RE2 versioned("(?:hg|git|s3|cargo):([^:]*):([^:]*):[^:]*", RE2::Latin1);
  std::string path = stable_urls(recorded);
  if (std::string home, within; RE2::FullMatch(path, versioned, &home, &within)) {
    path = home + "/" + within;
  } else if (contains(path, "://")) {
    path.resize(std::min(path.size(), path.find_first_of("?#")));
  }
  std::ranges::replace(path, '\\', '/');
  return path;
}

/// Without "." and "..", so that it stays under whatever it is joined to.
std::string downward_path(std::string_view path) {
  std::string result;
  while (!path.empty()) {
    if (const std::string_view part = take_until(path, '/'); part == "..") {
      result.resize(result.rfind('/') == std::string::npos ? 0 : result.rfind('/'));
    } else if (!part.empty() && part != ".") {
      result.append(result.empty() ? "" : "/").append(part);
    }
  }
  return result;
}

std::optional<std::string> file_under(const std::string& directory, std::string_view relative) {
  const std::string path = join_path(directory, relative);
  const auto slashed = [](std::string text) {
    std::ranges::replace(text, '\\', '/');
    return text;
  };
  // A link may lead out of the directory.
  const bool is_allowed =
      is_regular_file(path) &&
      slashed(real_path(path)).starts_with(slashed(join_path(real_path(directory), "")));
  return is_allowed ? std::optional(path) : std::nullopt;
}

}  // namespace

SourceFinder::SourceFinder(const SourceAccess& access) {
  for (const std::string& mapping : access.mappings) {
    const std::size_t sign = mapping.find('=');
    if (sign == std::string::npos) {
      throw UsageError(mapping + ": a mapping of source is written FROM=TO");
    }
    roots_.push_back({plain_source_path(mapping.substr(0, sign)), mapping.substr(sign + 1)});
  }
  for (const std::string& directory : access.directories) {
    roots_.push_back({std::nullopt, directory});
  }
  for (const Root& root : roots_) {
    if (!is_directory(root.directory)) {
      throw UsageError(root.directory + ": there is no such directory of source files");
    }
  }
}

std::optional<std::string> SourceFinder::find(std::string_view recorded) const {
  constexpr std::size_t longest_path = 4096;
  if (recorded.size() > longest_path || recorded.find('\0') != std::string_view::npos) {
    return std::nullopt;
  }
  const std::string path = plain_source_path(recorded);
  for (const auto& [prefix, directory] : roots_) {
    std::string_view rest = path;
    if (prefix && consume_prefix(rest, *prefix) &&
        (prefix->empty() || prefix->ends_with('/') || rest.starts_with('/'))) {
      if (auto found = file_under(directory, downward_path(rest))) {
        return found;
      }
    }
  }
  const std::string whole = downward_path(path);
  for (std::string_view end = whole; !end.empty(); take_until(end, '/')) {
    for (const auto& [prefix, directory] : roots_) {
      if (auto found = prefix ? std::nullopt : file_under(directory, end)) {
        return found;
      }
    }
  }
  return std::nullopt;
}

std::optional<SourceFile> SourceFinder::read(std::string_view recorded) const {
  constexpr std::uint64_t largest_file = 32 << 20;
  const std::optional<std::string> path = find(recorded);
  if (!path) {
    return std::nullopt;
  }
  std::string bytes;
  with_context(*path, [&] {
    const File file = File::open_regular(*path);
    bytes.resize(file.size() > largest_file ? 0 : file.size());
    bytes.resize(file.read_at(0, bytes));
  });
  if (bytes.empty() || bytes.find('\0') != std::string::npos) {
    return std::nullopt;
  }
  SourceFile source{*path};
  std::string_view rest = bytes;
  for (consume_prefix(rest, "\xEF\xBB\xBF"); !rest.empty();) {
    const std::string_view line = take_until(rest, '\n');
    source.lines.emplace_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
  }
  return source;
}

}  // namespace symbolicate
