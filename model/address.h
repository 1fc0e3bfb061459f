#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "model/indices.h"
#include "symbolicate/module.h"

namespace symbolicate {

/// A number that stands for no address, where a file may give none.
inline constexpr std::uint64_t no_address = ~std::uint64_t{0};

/// What an address counts from.
enum class AddressSpace : std::uint8_t {
  relative,     ///< The module's base, as in Breakpad files. Symbols are looked up by these.
  file_offset,  ///< The start of the module's file, as `perf` records them.
  linked,       ///< Zero, in the addresses that the linker gave and `nm` prints.
  absolute,     ///< Zero, in a process whose mappings were not recorded.
};

enum class LibraryKind : std::uint8_t {
  user,
  kernel,
  jit,  ///< Code that no file holds. Only its recording can name it, so it is never searched for.
};

/// A part of a library's file that the loader mapped as code.
struct FileMapping {
  std::uint64_t file_offset = 0;
  std::uint64_t size = 0;

  auto operator<=>(const FileMapping&) const = default;
};
using FileMappings = std::set<FileMapping>;

/// One module of a profile: a program, a library, the kernel, or a process's JIT code.
struct Library {
  ModuleId id{};
  /// That of all addresses in it. One build in two spaces is two libraries.
  AddressSpace address_space = AddressSpace::relative;
  /// Where addresses are not relative: a function's name as the recorder printed it, and where it
  /// began.
  std::string anchor_name{};
  std::uint64_t anchor_address = 0;
  LibraryKind kind = LibraryKind::user;
  /// Where addresses are file offsets: as far as the recording tells.
  FileMappings file_mappings{};
};

/// A place in a library's code, ready to look up: a return address is already one byte back.
/// The default is none, which tests false.
class Address {
 public:
  constexpr Address() = default;
  constexpr Address(LibraryIndex library, AddressSpace space, std::uint64_t value)
      : value_(value), library_(library), space_(space) {}
  [[nodiscard]] static constexpr Address relative(LibraryIndex library, std::uint64_t value) {
    return {library, AddressSpace::relative, value};
  }

  constexpr explicit operator bool() const { return static_cast<bool>(library_); }
  [[nodiscard]] constexpr LibraryIndex library() const { return library_; }
  [[nodiscard]] constexpr AddressSpace space() const { return space_; }
  /// In its own space: to show or to store it. To look it up, use `as_relative`.
  [[nodiscard]] constexpr std::uint64_t value() const { return value_; }
  /// Nothing for one in another space, which must be rebased first.
  [[nodiscard]] constexpr std::optional<std::uint64_t> as_relative() const {
    return library_ && space_ == AddressSpace::relative ? std::optional(value_) : std::nullopt;
  }
  bool operator==(const Address&) const = default;

 private:
  std::uint64_t value_ = no_address;
  LibraryIndex library_;
  AddressSpace space_ = AddressSpace::relative;
};

/// A return address points after its call: at another line, or even at the next function.
[[nodiscard]] constexpr std::uint64_t nudge(std::uint64_t return_address) {
  return return_address == 0 ? 0 : return_address - 1;
}

/// Whether a 64-bit absolute address belongs to the kernel.
[[nodiscard]] constexpr bool is_kernel_address(std::uint64_t address) { return address >> 63 != 0; }

}  // namespace symbolicate
