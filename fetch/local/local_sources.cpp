// Every local source is a `Catalogue` of files, from which a `Choice` takes one for each module.

#include "fetch/local/local_sources.h"

#include <algorithm>
#include <array>
#include <functional>

#include "base/bytes/file.h"
#include "base/bytes/zip_reader.h"
#include "base/text.h"
#include "fetch/local/catalogue.h"
#include "fetch/local/choice.h"
#include "fetch/local/content_index.h"
#include "fetch/local/folder.h"
#include "model/identity.h"
#include "symbolicate/error.h"

namespace symbolicate {
namespace {

/// Whether the caller asks for whatever the source holds, rather than for a module of a profile.
bool takes_any(const Wanted& wanted) {
  return wanted.module.debug_name.empty() && wanted.neighbours.empty();
}

/// What a source holds, found out when it is first needed.
struct Contents {
  Catalogue catalogue;
  std::optional<FolderSurvey> survey{};          ///< For a directory.
  std::shared_ptr<const Candidate> lone_file{};  ///< For a file that is no archive.
  bool has_misnamed_files = true;                ///< Whether to look inside files for their names.
};

class LocalSource final : public SymbolSource {
 public:
  using Fill = std::function<void(Contents&)>;

  /// `root` is the directory to probe, if the source is one.
  LocalSource(std::string name, std::string root, Fill fill, const SymbolContext& context)
      : name_(std::move(name)), root_(std::move(root)), fill_(std::move(fill)), context_(context) {}

  [[nodiscard]] std::string name() const override { return name_; }

  [[nodiscard]] SearchResult find(const Wanted& wanted) const override {
    const ModuleId& module = wanted.module;
    Choice choice(wanted, context_);
    if (!root_.empty()) {
      choice.consider(probe_folder(root_, module));
    }
    if (choice.is_settled()) {
      return *choice.finish();
    }

    const Contents& all = contents();
    if (all.lone_file && takes_any(wanted)) {
      return open_symbol_file(all.lone_file->file, module, context_, wanted.need);
    }
    const bool is_nameless = keys_of(module).empty();
    if (is_nameless && !takes_any(wanted)) {
      return Miss{};
    }
    choice.consider(is_nameless ? filed_files(all) : all.catalogue.named_after(module));
    if (all.survey && !choice.is_settled()) {
      choice.consider(all.survey->stored_files(module));
    }
    if (!choice.is_settled()) {
      choice.consider(misnamed_files(all, wanted));
    }
    auto result = choice.finish();
    return result ? std::move(*result) : absence(all, wanted);
  }

  [[nodiscard]] std::vector<FileRef> files(const FileFinder::NameTest& is_wanted) const override {
    std::vector<FileRef> files;
    for (const auto& candidate : contents().catalogue.all()) {
      if (is_wanted(base_name(candidate->file.name))) {
        files.push_back(candidate->file);
      }
    }
    return files;
  }

  [[nodiscard]] std::vector<FileRef> packages(const ModuleId& /*apk*/) const override {
    return contents().catalogue.apks();
  }

 private:
  const Contents& contents() const {
    return contents_.get([&] {
      Contents contents{Catalogue(context_.options.max_unpacked_bytes)};
      fill_(contents);
      return contents;
    });
  }

  static Candidates filed_files(const Contents& all) {
    Candidates files = all.catalogue.all();
    std::erase_if(files, [](const auto& file) { return file->filed_under.empty(); });
    return files;
  }

  /// The files whose content says that they are of the module, whatever they are called.
  [[nodiscard]] Candidates misnamed_files(const Contents& all, const Wanted& wanted) const {
    const ModuleId& module = wanted.module;
    // Android loads a library by its name in the APK, and unpacking them all is slow.
    const bool name_is_unknown = module.debug_name.empty() || module.name.ends_with(".apk");
    if (!name_is_unknown && !all.has_misnamed_files) {
      return {};
    }
    const auto& index = (name_is_unknown ? all_by_content_ : outside_apks_by_content_).get([&] {
      Candidates files = all.catalogue.loose();
      std::erase_if(files, [&](const auto& file) { return file->in_apk && !name_is_unknown; });
      return ContentIndex(files, context_);
    });
    return takes_any(wanted) ? index.all() : index.files_of(module);
  }

  [[nodiscard]] Miss absence(const Contents& all, const Wanted& wanted) const {
    const ModuleId& module = wanted.module;
    if (!all.catalogue.damage().empty()) {
      return {ModuleStatus::corrupt, all.catalogue.damage()};
    }
    if (all.lone_file) {
      Miss miss = lone_file_miss_.get([&] { return describe(*all.lone_file); });
      // Its damage is no fault of this module's if it is called after another.
      if (miss.status != ModuleStatus::missing &&
          std::ranges::any_of(wanted.neighbours, [&](const ModuleId& other) {
            return !all.catalogue.named_after(other).empty();
          })) {
        miss.status = ModuleStatus::missing;
      }
      return miss;
    }
    if (!all.catalogue.apks().empty() && all.catalogue.loose().empty()) {
      return {ModuleStatus::missing, "no native libraries; a split install has them in other APKs"};
    }
    std::string sought = module.debug_name.empty() ? "symbol file" : module.debug_name;
    if (all.catalogue.apks().empty()) {
      sought = store_path(module).value_or(sought);
    }
    const bool is_partial = all.survey && all.survey->is_partial();
    return {ModuleStatus::missing,
            "no " + sought + (is_partial ? " in its first 10,000 folders" : "")};
  }

  /// What a file is, given that it is not the module's.
  [[nodiscard]] Miss describe(const Candidate& candidate) const {
    if (const auto& modules = candidate.modules(context_); !modules.empty()) {
      return {ModuleStatus::missing, "holds " + modules[0].debug_name};
    }
    const auto result = open_symbol_file(candidate.file, {}, context_);
    const auto* miss = std::get_if<Miss>(&result);
    return miss != nullptr ? *miss : Miss{ModuleStatus::missing, "holds another module"};
  }

  std::string name_;
  std::string root_;
  Fill fill_;
  const SymbolContext& context_;
  Lazy<Contents> contents_;
  Lazy<ContentIndex> all_by_content_;
  Lazy<ContentIndex> outside_apks_by_content_;
  Lazy<Miss> lone_file_miss_;
};

/// The other files of an input, or of the folder that it lies in. None is taken for symbols.
class Siblings final : public SymbolSource {
 public:
  Siblings(std::span<const FileRef> members, std::string folder)
      : members_(members.begin(), members.end()), folder_(std::move(folder)) {}

  [[nodiscard]] std::string name() const override { return folder_; }
  [[nodiscard]] SearchResult find(const Wanted& /*wanted*/) const override { return Miss{}; }

  [[nodiscard]] std::vector<FileRef> files(const FileFinder::NameTest& is_wanted) const override {
    std::vector<FileRef> files = folder_.empty() ? members_ : list_directory(folder_, false);
    std::erase_if(files, [&](const FileRef& file) { return !is_wanted(base_name(file.name)); });
    return files;
  }

 private:
  std::vector<FileRef> members_;
  std::string folder_;
};

bool holds_zip(const FileRef& file) {
  std::array<char, 4> head{};
  return is_zip({head.data(), read_fully(*file.open(), head)});
}

void add_named_path(const std::string& path, Contents& contents) {
  if (is_directory(path)) {
    contents.catalogue.add_files(contents.survey.emplace(path).take_files());
  } else if (const FileRef file = file_on_disk(path); holds_zip(file) || is_archive_name(path)) {
    contents.catalogue.add_archive(file);
  } else {
    contents.catalogue.add_files({file});
    const auto& files = contents.catalogue.all();
    contents.lone_file = files.empty() ? nullptr : files.back();
  }
}

/// Whether a member of an input is symbols, by its name alone, so that profiles cost nothing.
bool travels_as_symbols(const FileRef& file) {
  return is_archive_name(file.name) ||
         std::ranges::any_of(
             std::initializer_list<std::string_view>{".so", ".sym", ".nmsym"},
             [&](auto ending) { return ends_with_ignoring_case(file.name, ending); });
}

std::unique_ptr<SymbolSource> source_of_files(std::string name, std::vector<FileRef> files,
                                              const SymbolContext& context) {
  auto fill = [files = std::move(files)](Contents& contents) {
    contents.catalogue.add_files(files);
    contents.has_misnamed_files = false;
  };
  return std::make_unique<LocalSource>(std::move(name), "", std::move(fill), context);
}

}  // namespace

std::unique_ptr<SymbolSource> local_source(const std::string& path, const SymbolContext& context) {
  return std::make_unique<LocalSource>(
      path, is_directory(path) ? path : "",
      [path](Contents& contents) { add_named_path(path, contents); }, context);
}

std::unique_ptr<SymbolSource> apk_source(std::span<const std::string> paths,
                                         const SymbolContext& context) {
  if (paths.size() == 1) {
    return local_source(paths[0], context);
  }
  std::string name;
  for (const auto& path : paths) {
    name += (name.empty() ? "" : ", ") + path;
  }
  auto fill = [paths = std::vector(paths.begin(), paths.end())](Contents& contents) {
    for (const auto& path : paths) {
      add_named_path(path, contents);
    }
  };
  return std::make_unique<LocalSource>(std::move(name), "", std::move(fill), context);
}

std::unique_ptr<SymbolSource> zip_source(std::string name, FileRef zip,
                                         const SymbolContext& context) {
  auto fill = [zip = std::move(zip)](Contents& contents) { contents.catalogue.add_archive(zip); };
  return std::make_unique<LocalSource>(std::move(name), "", std::move(fill), context);
}

SourceList sources_of_input(const std::string& name, const std::string& path,
                            std::span<const FileRef> files, const SymbolContext& context) {
  SourceList sources;
  const auto add_symbols_among = [&](const std::string& where, std::span<const FileRef> members) {
    std::vector<FileRef> symbols;
    std::ranges::copy_if(members, std::back_inserter(symbols), travels_as_symbols);
    if (!symbols.empty()) {
      sources.push_back(source_of_files(where, std::move(symbols), context));
    }
  };
  add_symbols_among(name, files);
  const bool is_lone_file = files.empty() && !path.empty();
  sources.push_back(std::make_unique<Siblings>(files, is_lone_file ? parent_path(path) : ""));
  if (path.empty()) {
    return sources;
  }
  const std::string folder = is_directory(path) ? join_path(path, "..") : parent_path(path);
  // The profile of an unpacked Eideticker package.
  if (base_name(path) == "fennec_profile.txt" && is_regular_file(join_path(folder, "symbol.apk"))) {
    add_symbols_among(folder, list_directory(folder, false));
  }
  if (const auto zip = join_path(folder, "missingsymbols.zip"); is_regular_file(zip)) {
    sources.push_back(local_source(zip, context));
  }
  return sources;
}

}  // namespace symbolicate
