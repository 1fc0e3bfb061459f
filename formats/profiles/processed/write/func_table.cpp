#include "formats/profiles/processed/write/func_table.h"

#include <fmt/core.h>

#include "base/json/writer.h"
#include "base/text.h"
#include "formats/profiles/processed/versions.h"

namespace symbolicate::processed {

FuncTable::FuncTable(const Profile& profile, StringArray& strings, unsigned version)
    : profile_(profile), strings_(strings), has_sources_(version > stable_version) {}

Index FuncTable::func_of(const FrameRow& frame) {
  Function function = frame.function ? profile_.functions[frame.function] : Function();
  function.library = library_of(profile_, frame);
  const Func func{
      frame.function ? strings_.of(function.name) : strings_.of(to_hex(frame.address.value())),
      strings_.of(frame.file),
      resource_of(function),
      frame.function_line,
      frame.function_column,
      function.kind == FunctionKind::javascript,
      frame.relevant_for_js,
      has_sources_ ? frame.source : SourceIndex(),
      has_sources_ ? frame.function_original_location : OriginalLocationIndex()};
  return intern_row(funcs, func_finder_, func,
                    hash_of(func.name, func.file, func.resource, func.line, func.column));
}

Index FuncTable::resource_of(const Function& function) {
  if (const LibraryIndex library = function.library) {
    if (library_resources_.find(library) == nullptr) {
      library_resources_[library] = add(
          {ResourceType::library, strings_.of(profile_.libraries[library].id.name), library.row()});
    }
    return library_resources_[library];
  }
  if (function.module_name) {
    return add({ResourceType::library, strings_.of(function.module_name)});
  }
  if (const NameIndex script = function.script) {
    if (script_resources_.find(script) == nullptr) {
      script_resources_[script] = add(script_resource(profile_.functions.names[script]));
    }
    return script_resources_[script];
  }
  return no_index;
}

Resource FuncTable::script_resource(std::string_view url) {
  for (const auto& [id, name, base_url] : profile_.meta.extensions) {
    if (!base_url.empty() && url.starts_with(base_url)) {
      return {ResourceType::add_on,
              strings_.of(fmt::format("Extension {} (ID: {})", json::quote(name), id)), no_index,
              strings_.of(id)};
    }
  }
  for (const std::string_view scheme : {"http://", "https://", "moz-extension://"}) {
    if (url.starts_with(scheme)) {
      const std::string_view origin = url.substr(0, url.find_first_of("/?#", scheme.size()));
      return {ResourceType::web_host, strings_.of(origin), no_index,
              strings_.of(origin.substr(scheme.size()))};
    }
  }
  return {ResourceType::url, strings_.of(url)};
}

Index FuncTable::add(const Resource& resource) {
  return intern_row(resources, resource_finder_, resource,
                    hash_of(resource.name, resource.library));
}

}  // namespace symbolicate::processed
