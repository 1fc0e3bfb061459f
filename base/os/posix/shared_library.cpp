#include "base/os/shared_library.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "symbolicate/error.h"

namespace symbolicate {
namespace {

void* loaded(void* result) {
  if (result == nullptr) {
    throw MachineError(dlerror());
  }
  return result;
}

}  // namespace

SharedLibrary::SharedLibrary(std::string_view name, unsigned version)
    : handle_(loaded(dlopen(fmt::format("lib{}.so.{}", name, version).c_str(), RTLD_NOW))) {}

SharedLibrary::Function SharedLibrary::function(const char* name) const {
  return {loaded(dlsym(handle_, name))};
}

}  // namespace symbolicate
