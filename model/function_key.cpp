#include "model/function_key.h"

namespace symbolicate {

FunctionKey key_of(const Profile& profile, const FrameRow& frame) {
  FunctionKey key{.name = frame_label(profile, frame), .kind = NameKind::address};
  if (frame.function) {
    const Function& function = profile.functions[frame.function];
    key.library = profile.functions.names[function.module_name];
    key.script = profile.functions.names[function.script];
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

}  // namespace symbolicate
