#pragma once

#include <string>
#include <string_view>

namespace symbolicate {

/// A library of the system's, loaded while the program runs. It is never unloaded.
class SharedLibrary {
 public:
  /// ("curl", 4) is libcurl.so.4 on Linux, and libcurl-4.dll on Windows. Throws MachineError if it
  /// cannot be loaded.
  SharedLibrary(std::string_view name, unsigned version);

  /// Becomes a pointer to whichever function it initialises.
  struct Function {
    void* address;
    template <typename Pointer>
    operator Pointer() const {
      return reinterpret_cast<Pointer>(address);
    }
  };

  /// Throws MachineError if the library has none of that name.
  [[nodiscard]] Function function(const char* name) const;

 private:
  void* handle_;
};

}  // namespace symbolicate
