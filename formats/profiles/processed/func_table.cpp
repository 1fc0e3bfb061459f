#include "formats/profiles/processed/func_table.h"

#include <optional>

#include "base/text.h"

namespace symbolicate::processed {
namespace {

Resource script_resource(Index url_index, StringTable& strings) {
  const std::string_view url = strings[url_index];
  for (const std::string_view scheme : {"http://", "https://", "moz-extension://"}) {
    if (url.starts_with(scheme)) {
      const std::string_view origin = url.substr(0, url.find_first_of("/?#", scheme.size()));
      return {ResourceType::web_host, strings.intern(origin), no_index,
              strings.intern(origin.substr(scheme.size()))};
    }
  }
  return {ResourceType::url, url_index};
}

}  // namespace

FuncTable::FuncTable(const Profile& profile, const Thread& thread) : strings(thread.strings) {
  RowFinder resource_finder;
  RowFinder func_finder;
  const auto add_resource = [&](const Resource& resource) {
    return intern_row(resources, resource_finder, resource,
                      hash_of(resource.name, resource.library));
  };
  std::vector<Index> library_resources(profile.libraries.size(), no_index);
  const auto resource_of = [&](const FrameRow& frame) {
    if (frame.library != no_index) {
      Index& known = library_resources[frame.library];
      if (known == no_index) {
        const Index name = strings.intern(profile.libraries[frame.library].id.name);
        known = add_resource({ResourceType::library, name, frame.library});
      }
      return known;
    }
    if (frame.module_name != no_index) {
      return add_resource({ResourceType::library, frame.module_name});
    }
    const bool is_script = frame.kind == FrameKind::javascript && frame.file != no_index;
    return is_script ? add_resource(script_resource(frame.file, strings)) : no_index;
  };

  func_of_frame.reserve(thread.frames.size());
  for (const FrameRow& frame : thread.frames) {
    const Index name = frame.name != no_index
                           ? frame.name
                           : strings.intern(frame.has_address() ? to_hex(frame.address) : "");
    const Func func{name,
                    frame.file,
                    resource_of(frame),
                    frame.function_line,
                    frame.function_column,
                    frame.kind == FrameKind::javascript,
                    frame.relevant_for_js};
    func_of_frame.push_back(
        intern_row(funcs, func_finder, func, hash_of(name, func.file, func.resource, func.line)));
  }
}

}  // namespace symbolicate::processed
