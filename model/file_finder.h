#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/bytes/file_ref.h"
#include "model/module_binary.h"
#include "symbolicate/module.h"

namespace symbolicate {

/// A library that was loaded straight from an APK, which stores it unpacked.
struct PackedLibrary {
  ModuleId id{};            ///< Its path is like "/data/app/base.apk!/lib/x86_64/libxul.so".
  std::uint64_t start = 0;  ///< Where its bytes begin in the APK.
};

/// What a reader may ask of the search while it reads a profile. It looks where symbols are looked
/// for, and by the same rules of identity. Any number of threads may use it.
class FileFinder {
 public:
  using NameTest = std::function<bool(std::string_view base_name)>;

  virtual ~FileFinder() = default;

  /// Null if no source has the binary of this build.
  [[nodiscard]] virtual std::shared_ptr<const ModuleBinary> find_binary(
      const ModuleId& module) const = 0;
  /// The library that holds byte `offset` of the APK that the profile calls `apk`.
  [[nodiscard]] virtual std::optional<PackedLibrary> find_packed_library(
      const ModuleId& apk, std::uint64_t offset) const = 0;
  /// Files that a recording leaves beside itself, such as "perf-12.map": those in the local sources
  /// that the user named, then those in the profile's own zip or folder.
  [[nodiscard]] virtual std::vector<FileRef> find_side_files(const NameTest& is_wanted) const = 0;
};

}  // namespace symbolicate
