#include "model/unwind/unwinder.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "model/unwind/machine.h"
#include "model/unwind/rule_cache.h"

namespace symbolicate {
namespace {

using unwinding::Registers;
using unwinding::Word;
using From = UnwindValue::From;

/// A machine's calling convention, in DWARF's numbers.
struct Convention {
  std::uint8_t stack_pointer;
  std::uint8_t frame_pointer;
  std::uint32_t kept_by_calls;
  std::uint64_t code_address_bits;  ///< The others may hold a signature.
};

constexpr std::uint8_t x86_64_rip = 16;
constexpr Convention x86_64_convention{7, 6, 0xf0c8, ~std::uint64_t{0}};
constexpr Convention arm64_convention{31, 29, 0xbff80000, (std::uint64_t{1} << 48) - 1};

/// Follows one stack.
class Walk {
 public:
  Walk(const StackCopy& copy, RuleCache& rules, const Unwinder::Locate& locate)
      : is_arm64_(copy.arch == StackCopy::Arch::arm64),
        convention_(is_arm64_ ? arm64_convention : x86_64_convention),
        rules_(rules),
        locate_(locate) {
    load_registers(copy);
    const Word start = registers_[convention_.stack_pointer];
    stack_ = {*start, start ? copy.stack : std::string_view()};
    height_ = stack_.start;
  }

  UnwindEnd follow(std::vector<UnwoundFrame>& frames) {
    if (!address_) {
      return UnwindEnd::no_caller;
    }
    for (;;) {
      const CodePlace place = locate_(*address_ - (is_return_address_ ? 1 : 0));
      if (place.kind == CodePlace::Kind::not_code && !frames.empty()) {
        return UnwindEnd::no_caller;
      }
      UnwoundFrame& frame = frames.emplace_back(UnwoundFrame{*address_, is_return_address_});
      if (const auto end = step(place, frame)) {
        return *end;
      }
      // Each frame takes some of the stack, so only damaged tables lead to more.
      if (frames.size() > stack_.bytes.size() / sizeof(std::uint64_t) + 2) {
        return UnwindEnd::no_caller;
      }
    }
  }

 private:
  /// Nothing if the walk goes on.
  using Outcome = std::optional<UnwindEnd>;

  void load_registers(const StackCopy& copy) {
    constexpr std::uint8_t none = 0xff;
    constexpr auto x86_64_numbers = std::to_array<std::uint8_t>(
        {0,    3,    2,    1,    4, 5, 6,  7,  x86_64_rip, none, none, none,
         none, none, none, none, 8, 9, 10, 11, 12,         13,   14,   15});
    const unwinding::Stack values{0, copy.registers};
    const std::size_t program_counter = is_arm64_ ? 32 : 8;
    std::uint64_t offset = 0;
    for (std::uint64_t mask = copy.register_mask; mask != 0; mask &= mask - 1, offset += 8) {
      const auto bit = static_cast<std::uint8_t>(std::countr_zero(mask));
      const std::uint8_t number = is_arm64_                     ? bit
                                  : bit < x86_64_numbers.size() ? x86_64_numbers[bit]
                                                                : none;
      if (number < unwound_register_count) {
        registers_.set(number, values.read(offset));
      }
      address_ = bit == program_counter ? values.read(offset) : address_;
    }
  }

  Outcome step(const CodePlace& place, UnwoundFrame& frame) {
    using Kind = CodePlace::Kind;
    if (place.kind == Kind::file || place.kind == Kind::vdso) {
      const auto [block, rule] = rules_.find(place.module, place.file_offset);
      if (rule != nullptr) {
        // The kernel makes a handler "return" to the first byte of its trampoline.
        frame.is_return_address &= !rule->is_signal_frame;
        return step_by_rule(*block, *rule);
      }
      // If its code keeps no frame pointer, that of some earlier caller would hide the true one.
      if (block == nullptr && place.kind == Kind::file) {
        return UnwindEnd::missing_binary;
      }
    }
    return place.kind == Kind::not_code ? UnwindEnd::no_caller : step_by_frame_pointer();
  }

  /// The value, or its address if it is in memory.
  [[nodiscard]] Word place_of(const UnwindValue& value, const UnwindRules& block,
                              Word frame_address) const {
    if (value.from == From::expression) {
      return evaluate(
          std::span(block.operations).subspan(value.first_operation, value.operation_count),
          frame_address, registers_, stack_);
    }
    const Word base = value.from == From::frame_address   ? frame_address
                      : value.from == From::base_register ? registers_[value.base_register]
                                                          : Word();
    return base ? Word(*base + static_cast<std::uint64_t>(std::int64_t{value.offset})) : base;
  }

  [[nodiscard]] Word load(const UnwindValue& value, Word place) const {
    return place && value.in_memory ? stack_.read(*place) : place;
  }

  /// On AArch64 a frame pointer does not tell where its frame ends, so the next rule may find no
  /// stack pointer. It does say where the frame record lies that the frame pointer leads to.
  [[nodiscard]] Word frame_address_by_record(std::span<const SavedRegister> saved) const {
    const auto record = std::ranges::find(saved, convention_.frame_pointer, &SavedRegister::number);
    const Word pointer = registers_[convention_.frame_pointer];
    if (registers_[convention_.stack_pointer] || !pointer || record == saved.end() ||
        record->value.from != From::frame_address) {
      return {};
    }
    return *pointer - static_cast<std::uint64_t>(std::int64_t{record->value.offset});
  }

  Outcome step_by_rule(const UnwindRules& block, const UnwindRule& rule) {
    if (rule.return_address.from == From::nowhere) {
      return UnwindEnd::complete;
    }
    const auto saved = std::span(block.saved).subspan(rule.first_saved, rule.saved_count);
    Word frame_address = load(rule.frame_address, place_of(rule.frame_address, block, {}));
    frame_address = frame_address ? frame_address : frame_address_by_record(saved);
    const Word return_place = place_of(rule.return_address, block, frame_address);
    const Word return_address = load(rule.return_address, return_place);
    if (!frame_address || !return_address) {
      return return_place && rule.return_address.in_memory && stack_.ends_before(*return_place)
                 ? UnwindEnd::copy_too_short
                 : UnwindEnd::no_caller;
    }

    Registers caller = registers_;
    caller.keep_only(convention_.kept_by_calls);
    caller.set(convention_.stack_pointer, frame_address);
    for (const auto& [number, value] : saved) {
      const Word place = place_of(value, block, frame_address);
      // An epilogue's rule still names the slot of a register that it has popped.
      if (!(place && value.in_memory && *place < stack_.start)) {
        caller.set(number, load(value, place));
      }
    }
    // Only a function that was interrupted can have left the stack as its caller had it.
    const bool must_rise = std::exchange(is_return_address_, !rule.is_signal_frame);
    const std::uint64_t height = *caller[convention_.stack_pointer];
    const bool rose = height > height_ || (height == height_ && !must_rise && is_return_address_);
    // A handler may have run on a stack of its own, below or above the interrupted one.
    if (!rose && !(rule.is_signal_frame && height < stack_.start && height_ >= stack_.start)) {
      return UnwindEnd::no_caller;
    }
    registers_ = caller;
    height_ = height;
    in_pointer_chain_ = false;
    return return_to(*return_address);
  }

  Outcome step_by_frame_pointer() {
    constexpr std::uint64_t record_size = 16;
    const Word pointer = registers_[convention_.frame_pointer];
    if (pointer == 0 && in_pointer_chain_) {
      return UnwindEnd::complete;
    }
    constexpr std::uint64_t max_frame_size = 1 << 20;
    if (!pointer || *pointer - height_ > max_frame_size || *pointer % 8 != 0) {
      return UnwindEnd::no_caller;
    }
    const Word callers_pointer = stack_.read(*pointer);
    const Word return_address = stack_.read(*pointer + 8);
    if (!callers_pointer || !return_address) {
      return UnwindEnd::copy_too_short;
    }
    // A zero proves nothing here, since the register may never have pointed at a frame.
    if (*return_address == 0 && !in_pointer_chain_) {
      return UnwindEnd::no_caller;
    }
    height_ = *pointer + record_size;
    registers_.keep_only(0);
    registers_.set(convention_.frame_pointer, callers_pointer);
    registers_.set(convention_.stack_pointer, is_arm64_ ? Word() : Word(height_));
    is_return_address_ = in_pointer_chain_ = true;
    return return_to(*return_address);
  }

  Outcome return_to(std::uint64_t address) {
    address_ = address & convention_.code_address_bits;
    if (!is_arm64_) {
      registers_.set(x86_64_rip, address_);
    }
    return address == 0 && is_return_address_ ? Outcome(UnwindEnd::complete) : std::nullopt;
  }

  bool is_arm64_;
  const Convention& convention_;
  RuleCache& rules_;
  const Unwinder::Locate& locate_;
  unwinding::Stack stack_;

  Registers registers_;
  Word address_;
  bool is_return_address_ = false;
  bool in_pointer_chain_ = false;  ///< The last step was by frame pointer.
  std::uint64_t height_ = 0;       ///< The current frame lies at or above it.
};

}  // namespace

std::string_view root_label(UnwindEnd end) {
  switch (end) {
    case UnwindEnd::copy_too_short:
      return "[truncated: stack copy too short]";
    case UnwindEnd::missing_binary:
      return "[truncated: binary missing]";
    case UnwindEnd::no_caller:
      return "[truncated: caller unknown]";
    default:
      return {};
  }
}

Unwinder::Unwinder(FindTable find_table)
    : rules_(std::make_unique<RuleCache>(std::move(find_table))) {}

Unwinder::~Unwinder() = default;

UnwindEnd Unwinder::unwind(const StackCopy& copy, const Locate& locate,
                           std::vector<UnwoundFrame>& frames) {
  frames.clear();
  return Walk(copy, *rules_, locate).follow(frames);
}

bool Unwinder::is_in_signal_frame(std::uint32_t module, std::uint64_t file_offset) {
  const UnwindRule* const rule = rules_->find(module, file_offset).rule;
  return rule != nullptr && rule->is_signal_frame;
}

}  // namespace symbolicate
