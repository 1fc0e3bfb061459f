#pragma once

#include <cstdint>
#include <string_view>

#include "model/indices.h"

namespace symbolicate {

enum class FunctionKind : std::uint8_t { label, native, javascript };

/// A native function is its name and its library, and a script's is its name and its script. Its
/// lines and JIT tiers belong to its frames.
struct Function {
  NameIndex name{};
  LibraryIndex library{};
  NameIndex module_name{};  ///< Of a native function without a `library`, as in "F (in L)".
  NameIndex script{};       ///< A URL or a path.
  FunctionKind kind = FunctionKind::label;

  bool operator==(const Function&) const = default;
};

/// The functions of a profile, each once.
class FunctionTable {
 public:
  /// The names of functions, files, modules and JIT tiers, each once.
  IndexedStrings<NameIndex> names;

  FunctionIndex add(const Function& function) {
    return rows_.intern(finder_, function,
                        hash_of(function.name.row(), function.library.row(),
                                function.module_name.row(), function.script.row()));
  }
  FunctionIndex add_label(std::string_view name) { return add({.name = names.intern(name)}); }
  FunctionIndex add_native(std::string_view name, LibraryIndex library) {
    return add({.name = names.intern(name), .library = library, .kind = FunctionKind::native});
  }
  /// For a library of which no more than its name is known.
  FunctionIndex add_native(std::string_view name, std::string_view module_name) {
    return add({.name = names.intern(name),
                .module_name = names.intern_if_any(module_name),
                .kind = FunctionKind::native});
  }
  FunctionIndex add_script(std::string_view name, std::string_view script) {
    return add({.name = names.intern(name),
                .script = names.intern_if_any(script),
                .kind = FunctionKind::javascript});
  }
  /// Makes room for `count` more functions, and as many names.
  void reserve_more(std::size_t count) {
    names.reserve(names.size() + count);
    rows_.reserve(size() + count);
    finder_.reserve(size() + count);
  }

  [[nodiscard]] const Function& operator[](FunctionIndex index) const { return rows_[index]; }
  [[nodiscard]] std::string_view name_of(FunctionIndex index) const {
    return names[rows_[index].name];
  }
  [[nodiscard]] std::size_t size() const { return rows_.size(); }

 private:
  IndexedVector<FunctionIndex, Function> rows_;
  RowFinder finder_;
};

}  // namespace symbolicate
