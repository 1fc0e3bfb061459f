#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

// Paths are UTF-8, and "/" separates their parts on every system. What cannot be examined is not
// there, unless a shortage on this machine is the cause: that is a `MachineError`, so that it never
// passes for a missing file.
namespace symbolicate {

/// How the names of scratch files begin, so that a scan can pass over what a killed run left.
inline constexpr std::string_view scratch_prefix = ".symbolicate-";

enum class FileType : std::uint8_t { regular, directory, other };

/// Differs once a file has been written or replaced.
struct FileStamp {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;       ///< Tells the file from the others of its device.
  std::uint64_t size = 0;        ///< 0 for all but a regular file.
  std::int64_t modified_ns = 0;  ///< Since 1970. A program can set it.
  std::int64_t changed_ns = 0;   ///< Likewise, but only the system sets it.

  auto operator<=>(const FileStamp&) const = default;
};

// These are about what is at `path`, following links.
/// All zero if nothing is there.
[[nodiscard]] FileStamp stamp_of(const std::string& path);
[[nodiscard]] std::optional<FileType> file_type(const std::string& path);
[[nodiscard]] bool path_exists(const std::string& path);
[[nodiscard]] bool is_directory(const std::string& path);
[[nodiscard]] bool is_regular_file(const std::string& path);
/// The same for two paths of one file; empty if there is no such file.
[[nodiscard]] std::string file_identity(const std::string& path);
/// Whether `path` belongs to us, to the administrator, or to the owner of `trusted`.
[[nodiscard]] bool has_trusted_owner(const std::string& path, const std::string& trusted);

struct FolderEntry {
  std::string name;
  FileType type;  ///< Of what it leads to, if it is a link.
  bool is_link;
};

struct FolderListing {
  std::vector<FolderEntry> entries;  ///< By name.
  std::error_code error;             ///< Why the rest could not be read.
};

[[nodiscard]] FolderListing list_folder(const std::string& path);
/// The end of each system's `list_folder`: sorts, and throws for a fault of this machine.
[[nodiscard]] FolderListing finished(FolderListing listing, const std::string& path);

/// `path` made absolute, without links; itself if there is no such file.
[[nodiscard]] std::string real_path(const std::string& path);
/// What the link at `path` holds: empty if something else is there, and nothing if nothing is.
[[nodiscard]] std::optional<std::string> link_target(const std::string& path);
/// What to rename over to replace `path`, which may be a link. Empty for a device, a pipe or a
/// standard stream, which must be written to instead.
[[nodiscard]] std::string replacement_target(const std::string& path);

/// "/"; or "\\" for a path on Windows that is written with those.
[[nodiscard]] char separator_of(std::string_view path);
/// "folder/name", with one of the folder's separators between them.
[[nodiscard]] std::string join_path(std::string_view folder, std::string_view name);
/// The folder that holds `path`; "." for a bare name.
[[nodiscard]] std::string parent_path(const std::string& path);
/// The same as the user knows it: not a scratch directory, but the one above.
[[nodiscard]] std::string known_folder(const std::string& path);
/// The top of the tree that holds a `real_path`: "/", or on Windows "C:/" or "//server/share/".
[[nodiscard]] std::string root_of(const std::string& real);
/// Where on this machine a path from a profile starts: "C:" on Windows, and empty elsewhere.
[[nodiscard]] std::string local_volume_of(std::string_view recorded);

/// `name` with "_" for what this system forbids in a file's name, such as ":" or "CON" on Windows.
[[nodiscard]] std::string storable_file_name(std::string_view name);
/// The same for each part of a path that has no "." or ".." among them.
[[nodiscard]] std::string storable_path(std::string_view relative);
/// The same for paths that differ only by letter case, at least as this system sees it.
[[nodiscard]] std::string without_letter_case(std::string_view path);
/// Whether `name`, from an untrusted file, is one path component that stays in its folder, and
/// has no control or direction characters.
[[nodiscard]] bool is_safe_file_name(std::string_view name);

/// Throws the MachineError of a failure to write in `folder`: "cannot write in out: ...".
[[noreturn]] void throw_write_error(const std::string& folder, std::error_code cause);

/// Makes `path` and its parents.
void make_directories(const std::string& path);
/// Makes a fresh directory of the given path followed by random letters, and returns its path.
[[nodiscard]] std::string make_unique_directory(const std::string& prefix);
/// Renames `from` over `to` in one step, making the folders above `to`.
void publish_file(const std::string& from, const std::string& to);
/// Sets a file's time to now, if we may write to it.
void touch_file(const std::string& path);

// These return the cause of a failure. What is not there is none.
std::error_code rename_path(const std::string& from, const std::string& to);
/// A file, or a folder if it is empty.
std::error_code remove_path(const std::string& path);
std::error_code remove_tree(const std::string& path);

}  // namespace symbolicate
