#include "symbolicate/stacks.h"
#include "symbolicator/c_api/handles.h"

using symbolicate::c_api::create;
using symbolicate::c_api::guarded;

struct symbolicate_module {
  explicit symbolicate_module(symbolicate::Module module) : value(std::move(module)) {}

  symbolicate::Module value;
};

namespace {

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace

symbolicate_status symbolicate_open(const symbolicate_options* options, const char* debug_name,
                                    const char* debug_id, symbolicate_module** module) {
  // Here the name is required, and without it nothing else counts.
  return symbolicate_open_by(options, debug_name, debug_name != nullptr ? debug_id : nullptr,
                             nullptr, module);
}

symbolicate_status symbolicate_open_by(const symbolicate_options* options, const char* debug_name,
                                       const char* id, const char* path,
                                       symbolicate_module** module) {
  const auto open = [&] {
    if (debug_name == nullptr && id == nullptr && path == nullptr) {
      throw symbolicate::UsageError("a module needs a name, an id or a path, and all are null");
    }
    return options->symbolicator().open({.debug_name = text_or_empty(debug_name),
                                         .debug_id = text_or_empty(id),
                                         .path = text_or_empty(path)});
  };
  return create(module, open, options);
}

symbolicate_status symbolicate_open_file(const symbolicate_options* options, const char* path,
                                         const char* debug_id, symbolicate_module** module) {
  const auto open = [&] {
    return options->symbolicator().open_file(path, text_or_empty(debug_id));
  };
  return create(module, open, options, path);
}

void symbolicate_module_free(symbolicate_module* module) { delete module; }

symbolicate_status symbolicate_module_report(const symbolicate_module* module,
                                             symbolicate_report** report) {
  return create(
      report, [&] { return symbolicate::c_api::Outcome{{.modules = {module->value.report()}}}; },
      module);
}

symbolicate_status symbolicate_lookup(const symbolicate_module* module, const uint64_t* addresses,
                                      size_t count, symbolicate_frame_fn* frame, void* user) {
  if (count == 0) {
    return SYMBOLICATE_OK;
  }
  const auto look_up = [&] {
    module->value.lookup({addresses, count}, [&](size_t index, auto frames) {
      for (const auto& [function, file, line] : frames) {
        frame(user, index, function.c_str(), file.empty() ? nullptr : file.c_str(), line);
      }
    });
  };
  return guarded(look_up, module, addresses, frame);
}

symbolicate_status symbolicate_lookup_details(const symbolicate_module* module,
                                              const uint64_t* addresses, size_t count,
                                              symbolicate_detailed_frame_fn* frame, void* user) {
  if (count == 0) {
    return SYMBOLICATE_OK;
  }
  const auto look_up = [&] {
    module->value.lookup_details({addresses, count}, [&](size_t index, auto frames) {
      for (const symbolicate::DetailedFrame& it : frames) {
        frame(user, index, it.function.c_str(), it.file.empty() ? nullptr : it.file.c_str(),
              it.line, it.column, it.function_start);
      }
    });
  };
  return guarded(look_up, module, addresses, frame);
}

symbolicate_status symbolicate_module_base_address(const symbolicate_module* module,
                                                   uint64_t* base) {
  const auto tell = [&] {
    const auto known = module->value.base_address();
    if (!known) {
      throw symbolicate::Error("these symbols do not tell where the module was linked");
    }
    *base = *known;
  };
  return guarded(tell, module, base);
}

symbolicate_status symbolicate_stacks(const symbolicate_options* options, const void* log,
                                      size_t size, symbolicate_output_fn* output, void* user,
                                      symbolicate_report** report) {
  const auto name = [&] {
    symbolicate::StackNamer namer(options->symbolicator());
    const std::string named = namer.name({static_cast<const char*>(log), size});
    output(user, "", named.data(), named.size());
    return symbolicate::c_api::Outcome{symbolicate::Report(namer.report())};
  };
  return create(report, name, options, log, output);
}
