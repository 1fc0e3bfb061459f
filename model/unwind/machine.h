#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>

#include "model/unwind/rules.h"

/// The state of a thread while its stack is followed.
namespace symbolicate::unwinding {

/// Nothing if it is not known.
using Word = std::optional<std::uint64_t>;

/// By DWARF's numbers.
class Registers {
 public:
  [[nodiscard]] Word operator[](std::uint64_t number) const {
    return number < values_.size() && (known_ >> number & 1) != 0 ? Word(values_[number])
                                                                  : std::nullopt;
  }
  void set(std::uint8_t number, Word value) {
    values_[number] = value.value_or(0);
    known_ = value ? known_ | 1U << number : known_ & ~(1U << number);
  }
  /// Forgets those whose bit is not in `mask`.
  void keep_only(std::uint32_t mask) { known_ &= mask; }

 private:
  std::array<std::uint64_t, unwound_register_count> values_{};
  std::uint32_t known_ = 0;
};

/// The copied part of a stack.
struct Stack {
  std::uint64_t start = 0;
  std::string_view bytes;

  [[nodiscard]] bool ends_before(std::uint64_t address) const {
    return address >= start &&
           (bytes.size() < sizeof address || address - start > bytes.size() - sizeof address);
  }
  [[nodiscard]] Word read(std::uint64_t address) const {
    if (address < start || ends_before(address)) {
      return std::nullopt;
    }
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + (address - start), sizeof word);
    return word;
  }
};

/// The result of a DWARF expression that starts with `first` on its stack, if that is set. Nothing
/// if it needs what is not known, or has an operation that compilers do not use for unwinding.
[[nodiscard]] Word evaluate(std::span<const UnwindOperation> operations, Word first,
                            const Registers& registers, const Stack& stack);

}  // namespace symbolicate::unwinding
