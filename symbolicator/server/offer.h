#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/bytes/file.h"
#include "symbolicate/symbolicator.h"
#include "symbolicator/inputs.h"

namespace symbolicate::server {

/// The one file that a server hands out, and what its profiles say about their modules: the API
/// names a module by its debug id alone, while sources also go by paths and build ids.
class Offer {
 public:
  /// Reads `location`, or offers nothing if that is empty. What the Firefox Profiler cannot load
  /// as it is gets symbolicated into a form that it can.
  Offer(const Symbolicator& symbolicator, Session& session, const std::string& location);

  /// Null if nothing is offered.
  [[nodiscard]] const File* file() const { return file_ ? &*file_ : nullptr; }
  [[nodiscard]] bool is_zip() const { return is_zip_; }
  [[nodiscard]] bool is_gzip() const { return is_gzip_; }

  [[nodiscard]] std::span<const ModuleId> modules() const { return modules_; }
  /// The profile's module of the same debug name and id; else null.
  [[nodiscard]] const ModuleId* find_module(const ModuleId& module) const;
  /// The symbols that travel with the profile.
  [[nodiscard]] SourceList sources(const SymbolContext& context) const;

 private:
  enum class Content : std::uint8_t { no_profile, all_named, some_unnamed };

  /// Notes the modules of a file.
  Content read_modules(const FileRef& file, Session& session);

  OpenInput input_;
  std::vector<FileRef> members_;
  std::optional<File> file_;
  bool is_zip_ = false;
  bool is_gzip_ = false;
  std::vector<ModuleId> modules_;
  std::unordered_map<std::string, std::size_t> module_at_;
};

}  // namespace symbolicate::server
