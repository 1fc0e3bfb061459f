// The libFuzzer program for the worker's readers: it asks every question of any native file.
#include <cstdint>
#include <exception>
#include <stdexcept>

#include "base/bytes/scratch.h"
#include "formats/symbols/native/encoding.h"
#include "formats/symbols/native/native_file.h"
#include "model/unwind/unwinder.h"
#include "worker/answers.h"

namespace symbolicate::worker {
namespace {

/// The seeds have their code below this.
constexpr std::uint64_t code_size = 0x2000;

class BinaryRules final : public UnwindTable {
 public:
  BinaryRules(Binary& binary, const Work& work) : binary_(binary), work_(work) {}

  [[nodiscard]] std::optional<UnwindRules> unwind_rules(std::uint64_t block) const override {
    std::optional<UnwindRules> rules;
    answer(protocol::Unwind{block}, binary_, work_,
           [&](std::string_view part) { rules = protocol::decode<UnwindRules>(part); });
    if (rules && !rules->is_whole()) {
      throw std::logic_error("rules refer only to what they have");
    }
    return rules;
  }

 private:
  Binary& binary_;
  const Work& work_;
};

/// From many places, over a stack that holds addresses of both the code and itself.
void unwind(Binary& binary, const Work& work) {
  Unwinder unwinder([&](std::uint32_t) { return std::make_shared<BinaryRules>(binary, work); });
  const auto locate = [](std::uint64_t address) {
    return address < code_size ? CodePlace{CodePlace::Kind::file, 0, address} : CodePlace{};
  };
  std::vector<UnwoundFrame> frames;
  std::vector<std::uint64_t> words(96);
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size() * 8);
  for (std::uint64_t address = 0; address < code_size; address += 23) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      words[i] = address + i / 2 * 8;
    }
    for (const auto arch : {StackCopy::Arch::x86_64, StackCopy::Arch::arm64}) {
      static_cast<void>(unwinder.unwind({arch, 0x1ffffffff, bytes, bytes}, locate, frames));
    }
  }
}

void ask_everything(Binary& binary, const Work& work) {
  const Reply ignore = [](std::string_view /*part*/) {};
  unwind(binary, work);
  protocol::Lookup lookup;
  for (const auto& function : binary.symbols.functions()) {
    lookup.addresses.push_back(function.range.begin);
  }
  if (!lookup.addresses.empty()) {
    answer(protocol::Disassemble{lookup.addresses.front(), 64}, binary, work, ignore);
  }
  answer(protocol::AddressOf{"swim"}, binary, work, ignore);
  answer(lookup, binary, work, ignore);
  answer(protocol::Dump{}, binary, work, ignore);
}

void exercise(std::string_view bytes) {
  Scratch scratch;
  const MappedFile file(File::open_regular(scratch.store(*stream_of(bytes))));
  ThreadBudget budget(1);
  const Work work{budget, std::uint64_t{4} << 20, [] {}};
  try {
    for (const protocol::Slice& slice : identify_file(file)) {
      ask_everything(*open_binary(file, {.debug_id = slice.debug_id}, work), work);
    }
  } catch (const Error&) {
    return;  // A refusal is fine.
  }
}

}  // namespace
}  // namespace symbolicate::worker

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (symbolicate::is_native_file(bytes)) {
    symbolicate::worker::exercise(bytes);
  }
  return 0;
}
