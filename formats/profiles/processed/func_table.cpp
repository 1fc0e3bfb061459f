#include "formats/profiles/processed/func_table.h"

#include "base/text.h"

namespace symbolicate::processed {
namespace {

Resource script_resource(std::string_view url, ThreadStrings& strings) {
  for (const std::string_view scheme : {"http://", "https://", "moz-extension://"}) {
    if (url.starts_with(scheme)) {
      const std::string_view origin = url.substr(0, url.find_first_of("/?#", scheme.size()));
      return {ResourceType::web_host, strings.of(origin), no_index,
              strings.of(origin.substr(scheme.size()))};
    }
  }
  return {ResourceType::url, strings.of(url)};
}

/// Numbers the names that were recorded before those that symbols gave, as every release has, so
/// that the outputs of two releases compare byte for byte.
void number_names(const FunctionTable& functions, const StackTable& table, ThreadStrings& strings) {
  for (const FrameRow& frame : table.frames) {
    if (frame.function && !frame.symbol) {
      strings.of(frame.file);
      strings.of(functions[frame.function].name);
      strings.of(functions[frame.function].module_name);
    }
  }
  for (const FrameRow& frame : table.frames) {
    strings.of(frame.function ? functions[frame.function].name : NameIndex());
    strings.of(frame.file);
  }
}

}  // namespace

FuncTable::FuncTable(const Profile& profile, const StackTable& table, ThreadStrings& strings) {
  number_names(profile.functions, table, strings);
  RowFinder resource_finder;
  RowFinder func_finder;
  const auto add_resource = [&](const Resource& resource) {
    return intern_row(resources, resource_finder, resource,
                      hash_of(resource.name, resource.library));
  };
  IndexedVector<LibraryIndex, Index> library_resources(profile.libraries.size(), no_index);
  const auto resource_of = [&](const Function& function) {
    if (function.library) {
      Index& known = library_resources[function.library];
      if (known == no_index) {
        const Index name = strings.of(profile.libraries[function.library].id.name);
        known = add_resource({ResourceType::library, name, function.library.row()});
      }
      return known;
    }
    if (function.module_name) {
      return add_resource({ResourceType::library, strings.of(function.module_name)});
    }
    return function.script
               ? add_resource(script_resource(profile.functions.names[function.script], strings))
               : no_index;
  };

  func_of_frame.reserve(table.frames.size());
  for (const FrameRow& frame : table.frames) {
    Function function = frame.function ? profile.functions[frame.function] : Function();
    function.library = library_of(profile, frame);
    const Index name =
        frame.function ? strings.of(function.name) : strings.of(to_hex(frame.address.value()));
    const Func func{name,
                    strings.of(frame.file),
                    resource_of(function),
                    frame.function_line,
                    frame.function_column,
                    function.kind == FunctionKind::javascript,
                    frame.relevant_for_js};
    func_of_frame.push_back(
        intern_row(funcs, func_finder, func, hash_of(name, func.file, func.resource, func.line)));
  }
}

}  // namespace symbolicate::processed
