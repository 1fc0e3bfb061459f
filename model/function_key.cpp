#include "model/function_key.h"

#include "base/text.h"
#include "model/names/stable_name.h"

namespace symbolicate {

FunctionKey key_of(const Profile& profile, const FrameRow& frame) {
  FunctionKey key{.name = frame_label(profile, frame), .kind = NameKind::address};
  if (frame.function) {
    const Function& function = profile.functions[frame.function];
    key.library = profile.functions.names[function.module_name];
    key.script = stable_urls(profile.functions.names[function.script]);
    key.name = stable_name(key.name, key.script.empty() ? profile.functions.names[frame.file]
                                                        : std::string_view(key.script));
    key.line = frame.function_line != 0 && is_anonymous(key.name) ? frame.function_line : 0;
    key.kind = function.kind == FunctionKind::label    ? NameKind::label
               : function.kind == FunctionKind::native ? NameKind::native
                                                       : NameKind::javascript;
  }
  if (const LibraryIndex library = library_of(profile, frame)) {
    const ModuleId& id = profile.libraries[library].id;
    key.library = id.debug_name.empty() ? id.name : id.debug_name;
  }
  return key;
}

std::string source_file_of(const Profile& profile, const FrameRow& frame) {
  const NameIndex file =
      frame.file || !frame.function ? frame.file : profile.functions[frame.function].script;
  return stable_urls(profile.functions.names[file]);
}

FunctionKey comparable(FunctionKey key) {
  key.line = 0;
  // Text formats have addresses as names: "libxul.so+0x1a2b", "0x7f001a2b", "[libc.so.6]".
  const std::string_view name = key.name;
  const std::size_t hex = name.starts_with("0x") ? 0 : find_last(name, "+0x");
  if (hex != std::string_view::npos && parse_hex(name.substr(hex == 0 ? 0 : hex + 1))) {
    key.library = key.library.empty() ? name.substr(0, hex) : key.library;
  } else if (name.starts_with('[') && name.ends_with(']') && !contains(name, " ") &&
             key.kind != NameKind::javascript) {
    const bool names_library = key.library.empty() && name != "[unknown]";
    key.library = names_library ? name.substr(1, name.size() - 2) : key.library;
  } else if (key.kind != NameKind::address && name != "???") {
    return key;
  }
  const std::string home = key.library.empty() ? "unknown" : key.library;
  return {home.starts_with('[') ? home : "[" + home + "]", key.library, "", NameKind::address};
}

}  // namespace symbolicate
