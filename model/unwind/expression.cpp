#include <vector>

#include "model/unwind/machine.h"

namespace symbolicate::unwinding {
namespace {

/// The operations that unwind tables use, as DWARF numbers them.
enum : std::uint8_t {
  DW_OP_deref = 0x06,
  DW_OP_const1u = 0x08,
  DW_OP_consts = 0x11,
  DW_OP_drop = 0x13,
  DW_OP_and = 0x1a,
  DW_OP_minus = 0x1c,
  DW_OP_mul = 0x1e,
  DW_OP_or = 0x21,
  DW_OP_plus = 0x22,
  DW_OP_plus_uconst = 0x23,
  DW_OP_shl = 0x24,
  DW_OP_shr = 0x25,
  DW_OP_ge = 0x2a,
  DW_OP_lt = 0x2d,
  DW_OP_lit0 = 0x30,
  DW_OP_lit31 = 0x4f,
  DW_OP_breg0 = 0x70,
  DW_OP_breg31 = 0x8f,
};

/// What an operation that takes nothing from the stack puts there.
Word operand_of(const UnwindOperation& operation, const Registers& registers) {
  const auto operand = static_cast<std::uint64_t>(operation.operand);
  if (operation.code >= DW_OP_breg0) {
    const Word base = registers[static_cast<std::uint64_t>(operation.code - DW_OP_breg0)];
    return base ? Word(*base + operand) : Word();
  }
  return operation.code >= DW_OP_lit0 ? static_cast<std::uint64_t>(operation.code - DW_OP_lit0)
                                      : operand;
}

bool is_operand(std::uint8_t code) {
  return (code >= DW_OP_const1u && code <= DW_OP_consts) ||
         (code >= DW_OP_lit0 && code <= DW_OP_lit31) ||
         (code >= DW_OP_breg0 && code <= DW_OP_breg31);
}

Word combine(std::uint8_t code, std::uint64_t a, std::uint64_t b) {
  constexpr std::uint64_t word_bits = 64;
  switch (code) {
    case DW_OP_plus:
      return a + b;
    case DW_OP_minus:
      return a - b;
    case DW_OP_mul:
      return a * b;
    case DW_OP_and:
      return a & b;
    case DW_OP_or:
      return a | b;
    case DW_OP_shl:
      return b < word_bits ? a << b : 0;
    case DW_OP_shr:
      return b < word_bits ? a >> b : 0;
    case DW_OP_ge:
      return static_cast<std::int64_t>(a) >= static_cast<std::int64_t>(b) ? 1 : 0;
    case DW_OP_lt:
      return static_cast<std::int64_t>(a) < static_cast<std::int64_t>(b) ? 1 : 0;
    default:
      return {};
  }
}

}  // namespace

Word evaluate(std::span<const UnwindOperation> operations, Word first, const Registers& registers,
              const Stack& stack) {
  std::vector<Word> values{first};
  const auto pop = [&] {
    const Word top = values.back();
    values.back() = {};
    values.resize(std::max<std::size_t>(values.size() - 1, 1));
    return top;
  };
  for (const UnwindOperation& operation : operations) {
    Word result;
    if (is_operand(operation.code)) {
      result = operand_of(operation, registers);
    } else if (operation.code == DW_OP_drop) {
      pop();
      continue;
    } else if (const Word top = pop(); !top) {
      return {};
    } else if (operation.code == DW_OP_deref) {
      result = stack.read(*top);
    } else if (operation.code == DW_OP_plus_uconst) {
      result = *top + static_cast<std::uint64_t>(operation.operand);
    } else if (const Word below = pop()) {
      result = combine(operation.code, *below, *top);
    }
    if (!result) {
      return {};
    }
    values.push_back(result);
  }
  return values.back();
}

}  // namespace symbolicate::unwinding
