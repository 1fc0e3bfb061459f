#pragma once

#include <cstdint>
#include <optional>
#include <vector>

/// How to get from a frame to its caller's: DWARF's call frame information, in a form that is quick
/// to apply. Registers have DWARF's numbers.
namespace symbolicate {

/// Those of both machines: x86-64 has 17, counting the return address, and AArch64 has 32.
inline constexpr std::uint8_t unwound_register_count = 32;

/// One operation of a DWARF expression.
struct UnwindOperation {
  std::uint8_t code = 0;
  std::int64_t operand = 0;
};

/// Where a value of the caller's frame is.
struct UnwindValue {
  enum class From : std::uint8_t {
    nowhere,        ///< It is lost. If it is the return address, the stack ends here.
    frame_address,  ///< The caller's stack pointer before its call, plus `offset`.
    base_register,  ///< Plus `offset`.
    expression,
  };

  From from = From::nowhere;
  bool in_memory = false;  ///< That is its address.
  std::uint8_t base_register = 0;
  std::int32_t offset = 0;
  std::uint32_t first_operation = 0;
  std::uint32_t operation_count = 0;
};

struct SavedRegister {
  std::uint8_t number = 0;
  UnwindValue value{};
};

/// What holds for some code.
struct UnwindRule {
  std::uint64_t begin = 0;  ///< Offsets in the binary's file.
  std::uint64_t end = 0;
  UnwindValue frame_address{};
  UnwindValue return_address{};
  std::uint32_t first_saved = 0;
  std::uint32_t saved_count = 0;
  bool is_signal_frame = false;  ///< Its "caller" was interrupted, and made no call.
};

/// The rules for one block of a binary's file.
struct UnwindRules {
  static constexpr std::uint64_t block_size = 1024;

  std::vector<UnwindRule> rules{};  ///< Rising and disjoint. Code without a table has none.
  std::vector<SavedRegister> saved{};
  std::vector<UnwindOperation> operations{};

  /// Whether every rule refers only to what is here.
  [[nodiscard]] bool is_whole() const;
  void fields(auto& each) { each(rules, saved, operations); }
};

/// The unwind tables of a binary. Any number of threads may use it.
class UnwindTable {
 public:
  virtual ~UnwindTable() = default;
  /// For the file's bytes from `block * block_size` on. Nothing if the file proves damaged.
  [[nodiscard]] virtual std::optional<UnwindRules> unwind_rules(std::uint64_t block) const = 0;
};

}  // namespace symbolicate
