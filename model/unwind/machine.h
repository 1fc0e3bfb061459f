#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "model/unwind/rules.h"

/// The state of a thread while its stack is followed.
namespace symbolicate::unwinding {

/// A value, or nothing if it is not known. GCC keeps a `std::optional` in memory, where copying it
/// stalls the processor: that was most of a step's time.
class Word {
 public:
  Word() = default;
  Word(std::uint64_t value) : value_(value), is_known_(true) {}

  explicit operator bool() const { return is_known_; }
  /// 0 if it is not known.
  std::uint64_t operator*() const { return value_; }
  bool operator==(const Word&) const = default;

 private:
  std::uint64_t value_ = 0;
  bool is_known_ = false;
};

/// By DWARF's numbers.
class Registers {
 public:
  [[nodiscard]] Word operator[](std::uint64_t number) const {
    return number < values_.size() && (known_ >> number & 1) != 0 ? Word(values_[number]) : Word();
  }
  void set(std::uint8_t number, Word value) {
    values_[number] = *value;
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
      return {};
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
