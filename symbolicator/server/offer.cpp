#include "symbolicator/server/offer.h"

#include <algorithm>
#include <array>

#include "base/bytes/inflate.h"
#include "base/bytes/zip_reader.h"
#include "base/errors.h"
#include "base/json/document.h"
#include "fetch/local/local_sources.h"
#include "fetch/remote/remote.h"
#include "formats/profiles/reader.h"
#include "model/identity.h"

namespace symbolicate::server {
namespace {

/// The oldest Gecko profile that the Firefox Profiler upgrades.
constexpr double oldest_loadable_version = 4;

/// It asks for no names if a profile says that it is symbolicated, as all of ours do.
bool profiler_can_show(const FileRef& file, bool lacks_names, const Options& options) {
  try {
    const auto text = unpack(file.open(), options.max_unpacked_bytes);
    if (!text->head().starts_with('{')) {
      return false;
    }
    const json::Document document(*text);
    const auto meta = document.root()["meta"];
    if (lacks_names && (meta["symbolicated"].is_true() || meta["presymbolicated"].is_true())) {
      return false;
    }
    return !document.cut_at() && (meta["preprocessedProfileVersion"] ||
                                  meta["version"].number() >= oldest_loadable_version);
  } catch (const Error&) {
    rethrow_if_fatal();
    return false;
  }
}

/// Returns the path of the result, in `scratch`.
std::string convert(const Symbolicator& symbolicator, const std::string& path, bool is_one,
                    Scratch& scratch) {
  std::string output = scratch.new_path() + (is_one ? ".json.gz" : ".zip");
  const Report report = symbolicator.run({.inputs = {path}, .output = output});
  if (!is_regular_file(output)) {
    const bool has_cause = !report.profiles.empty() && !report.profiles[0].error.empty();
    throw Error(has_cause               ? report.profiles[0].error
                : report.errors.empty() ? "cannot be converted"
                                        : report.errors[0]);
  }
  return output;
}

}  // namespace

Offer::Offer(const Symbolicator& symbolicator, Session& session, const std::string& location) {
  if (location.empty()) {
    return;
  }
  with_context(public_url(location), [&] {
    // Whatever cannot be read twice becomes a file first.
    std::string path = location;
    if (is_url(location)) {
      path = download_input(location, session.context);
    } else if (!is_regular_file(location) && !is_directory(location)) {
      if (location != "-" && !path_exists(location)) {
        throw UsageError("no such file or directory");
      }
      path = session.scratch.store(
          *stream_of(location == "-" ? File::standard_input() : File::open(location)));
    }
    const std::array<Input, 1> inputs{path};
    const Batch batch = open_inputs(session, inputs);
    input_ = batch.inputs.front();
    if (!input_.error.empty()) {
      throw Error(input_.error);
    }

    bool has_profile = false;
    bool is_loadable = is_regular_file(path) && input_.truncation.empty();
    for (const InputFile& member : batch.files) {
      members_.push_back(member.file);
      if (const Content content = read_modules(member.file, session);
          content != Content::no_profile) {
        has_profile = true;
        is_loadable =
            is_loadable &&
            profiler_can_show(member.file, content == Content::some_unnamed, session.options);
      }
    }
    if (!has_profile) {
      throw Error("holds no profile");
    }
    file_ = File::open_regular(
        is_loadable ? path : convert(symbolicator, path, !input_.is_collection, session.scratch));
    std::array<char, 4> magic{};
    const std::string_view head(magic.data(), file_->read_at(0, magic));
    is_zip_ = symbolicate::is_zip(head);
    is_gzip_ = symbolicate::is_gzip(head);
  });
}

Offer::Content Offer::read_modules(const FileRef& file, Session& session) {
  std::optional<Profile> profile;
  try {
    profile = read_profile(file.open(), {.options = session.options,
                                         .budget = session.budget,
                                         .named_by_user = !input_.is_collection});
  } catch (const Error&) {
    rethrow_if_fatal();
    if (!input_.is_collection) {  // One bad member does not keep the others from being seen.
      throw;
    }
  }
  if (!profile) {
    return Content::no_profile;
  }
  for (const Library& library : profile->libraries) {
    const ModuleId module = normal_module_id(library.id);
    // The API could not say that symbols are unverified, so a module needs its id.
    if (!module.debug_id.empty() &&
        module_at_.emplace(module_key(module), modules_.size()).second) {
      modules_.push_back(module);
    }
  }
  const auto is_named = [](const StackTable& table) {
    return std::ranges::all_of(table.frames,
                               [](const FrameRow& frame) { return !!frame.function; });
  };
  return std::ranges::all_of(profile->stack_tables, is_named) ? Content::all_named
                                                              : Content::some_unnamed;
}

const ModuleId* Offer::find_module(const ModuleId& module) const {
  const auto known = module_at_.find(module_key(module));
  return known == module_at_.end() ? nullptr : &modules_[known->second];
}

SourceList Offer::sources(const SymbolContext& context) const {
  if (!file_) {
    return {};
  }
  const auto members = input_.is_collection ? std::span(members_) : std::span<const FileRef>();
  return sources_of_input(input_.name, input_.path, members, context);
}

}  // namespace symbolicate::server
