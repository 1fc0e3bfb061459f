#pragma once

#include <span>
#include <string>

#include "fetch/symbol_source.h"

namespace symbolicate {

/// The source for a directory, zip, APK or single file that the user named. It opens nothing until
/// it is asked.
[[nodiscard]] std::unique_ptr<SymbolSource> local_source(const std::string& path,
                                                         const SymbolContext& context);

/// One source for all of `paths`, which are the APKs of one app, so that none wins by coming first.
[[nodiscard]] std::unique_ptr<SymbolSource> apk_source(std::span<const std::string> paths,
                                                       const SymbolContext& context);

/// The source for a zip of symbols, wherever that is, called `name` in the report.
[[nodiscard]] std::unique_ptr<SymbolSource> zip_source(std::string name, FileRef zip,
                                                       const SymbolContext& context);

/// The sources that travel with an input: among `files`, the members of a zip or directory, and
/// beside it, if `path` says where on disk it is.
[[nodiscard]] SourceList sources_of_input(const std::string& name, const std::string& path,
                                          std::span<const FileRef> files,
                                          const SymbolContext& context);

}  // namespace symbolicate
