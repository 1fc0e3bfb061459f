#include <link.h>
#include <ucontext.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <map>

#include "model/unwind/unwinder.h"
#include "tests/formats/symbols/binaries.h"
#include "tests/support/fixtures.h"

namespace symbolicate::test {
namespace {

using Words = std::vector<std::uint64_t>;

std::string_view bytes_of(const Words& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(std::uint64_t)};
}

struct Unwound {
  Words addresses;
  UnwindEnd end = UnwindEnd::complete;

  bool operator==(const Unwound&) const = default;
};

Unwound unwind(Unwinder& unwinder, const StackCopy& copy, const Unwinder::Locate& locate) {
  std::vector<UnwoundFrame> frames;
  Unwound result{{}, unwinder.unwind(copy, locate, frames)};
  std::ranges::transform(frames, std::back_inserter(result.addresses), &UnwoundFrame::address);
  return result;
}

/// A process with kite_arm64.s at `code`, a JIT's code and a library whose file is missing.
class Kite {
 public:
  static constexpr std::uint64_t code = 0x400000, jit = 0x500000, missing = 0x600000;
  static constexpr std::uint64_t stack = 0x7000;
  static constexpr std::uint64_t in_launch = code + 4, fly = code + 8, in_fly = code + 0x18,
                                 tug = code + 0x1c, in_reel = code + 0x28, resume = code + 0x38;

  explicit Kite(const std::string& name)
      : binary_(binaries_.open(testdata("native/" + name))),
        unwinder_([this](std::uint32_t module) { return module == 0 ? binary_ : nullptr; }) {}

  /// The segment of code begins with .text, and the PLT follows on a multiple of 16.
  [[nodiscard]] std::uint64_t stub() const {
    const std::uint64_t start = binary_->segments()[1].address;
    return code + (start + 0x40 + 15) / 16 * 16 - start + 0x20;
  }

  Unwound from(std::uint64_t pc, std::uint64_t link, std::uint64_t frame, const Words& words) {
    const Words registers{frame, link, stack, pc};
    const auto locate = [&](std::uint64_t address) -> CodePlace {
      using Kind = CodePlace::Kind;
      return address >> 20 == code >> 20
                 ? CodePlace{Kind::file, 0, address - code + binary_->segments()[1].file_offset}
             : address >> 20 == jit >> 20     ? CodePlace{Kind::generated}
             : address >> 20 == missing >> 20 ? CodePlace{Kind::file, 1, 0}
                                              : CodePlace{};
    };
    return unwind(unwinder_,
                  {StackCopy::Arch::arm64, 0xfULL << 29, bytes_of(registers), bytes_of(words)},
                  locate);
  }

 private:
  Binaries binaries_;
  std::shared_ptr<const ModuleBinary> binary_;
  Unwinder unwinder_;
};

TEST_CASE("AArch64 stacks are followed by tables, stubs, frame records and signal contexts") {
  for (const char* name : {"kite_arm64.so", "kite_arm64_debug_frame.so"}) {
    CAPTURE(name);
    Kite kite(name);
    constexpr std::uint64_t signed_return = Kite::in_launch | 0x002a000000000000;
    const Words frame_of_fly{0, signed_return, 1, 2, 3, 4};

    CHECK(kite.from(Kite::tug, Kite::in_fly, Kite::stack, frame_of_fly) ==
          Unwound{{Kite::tug, Kite::in_fly, Kite::in_launch}});
    CHECK(kite.from(Kite::fly + 4, signed_return, 0, {}) ==
          Unwound{{Kite::fly + 4, Kite::in_launch}});
    CHECK(kite.from(kite.stub(), Kite::in_fly, Kite::stack, frame_of_fly) ==
          Unwound{{kite.stub(), Kite::in_fly, Kite::in_launch}});

    // What follows the record looks like a frame, but lies within that of `reel`.
    const Words records{Kite::stack + 32, Kite::in_fly, 0, Kite::tug, 0, signed_return, 1, 2, 3, 4};
    for (const std::uint64_t pc : {Kite::in_reel, Kite::jit}) {
      CHECK(kite.from(pc, 0, Kite::stack, records) == Unwound{{pc, Kite::in_fly, Kite::in_launch}});
    }

    // The kernel's rt_sigframe has x0 at byte 312.
    Words context(312 / 8 + 30);
    context.insert(context.end(),
                   {Kite::in_fly, Kite::stack + 8 * (context.size() + 3), Kite::tug});
    context.insert(context.end(), frame_of_fly.begin(), frame_of_fly.end());
    CHECK(kite.from(Kite::tug, Kite::resume, 0, context) ==
          Unwound{{Kite::tug, Kite::resume, Kite::tug, Kite::in_fly, Kite::in_launch}});
  }
}

TEST_CASE("a stack that cannot be followed says why, and gains no frame") {
  Kite kite("kite_arm64.so");
  CHECK(kite.from(Kite::tug, Kite::in_fly, Kite::stack, {0}) ==
        Unwound{{Kite::tug, Kite::in_fly}, UnwindEnd::copy_too_short});
  CHECK(kite.from(Kite::tug, Kite::missing + 4, Kite::stack, {0, Kite::in_launch}) ==
        Unwound{{Kite::tug, Kite::missing + 4}, UnwindEnd::missing_binary});
  CHECK(kite.from(Kite::tug, 0x1234, 0, {}) == Unwound{{Kite::tug}, UnwindEnd::no_caller});
  CHECK(kite.from(Kite::jit, 0, 0, {}) == Unwound{{Kite::jit}, UnwindEnd::no_caller});
  // A frame record that leads to itself.
  CHECK(kite.from(Kite::jit, 0, Kite::stack, {Kite::stack, Kite::jit + 4}) ==
        Unwound{{Kite::jit, Kite::jit + 4}, UnwindEnd::no_caller});
}

#ifdef __x86_64__

/// This thread as perf would sample it, and its callers as the C++ runtime finds them.
struct OwnSample {
  Words registers;
  std::string stack;
  Words callers;
} own_sample;

[[gnu::noinline]] void take_own_sample(int /*signal*/) {
  ucontext_t context{};
  getcontext(&context);
  for (const int number :
       {REG_RBX, REG_RBP, REG_RSP, REG_RIP, REG_R12, REG_R13, REG_R14, REG_R15}) {
    own_sample.registers.push_back(static_cast<std::uint64_t>(context.uc_mcontext.gregs[number]));
  }
  // Through the kernel, since a sanitizer forbids reading the gaps between variables.
  std::ifstream memory;
  memory.rdbuf()->pubsetbuf(nullptr, 0);
  memory.open("/proc/self/mem");
  memory.seekg(static_cast<std::streamoff>(own_sample.registers[2]));
  for (std::array<char, 256> part{}; memory.read(part.data(), part.size());) {
    own_sample.stack.append(part.data(), part.size());
  }
  const auto note = [](_Unwind_Context* frame, void* /*unused*/) {
    own_sample.callers.push_back(_Unwind_GetIP(frame));
    return _URC_NO_REASON;
  };
  _Unwind_Backtrace(note, nullptr);
  std::erase(own_sample.callers, 0);
}

struct OwnSegment {
  std::string path;
  std::uint64_t start, size, file_offset;
};

std::vector<OwnSegment> own_code() {
  std::vector<OwnSegment> segments;
  const auto note = [](dl_phdr_info* module, std::size_t /*size*/, void* all) {
    for (const auto& header : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      if (header.p_type == PT_LOAD && (header.p_flags & PF_X) != 0) {
        static_cast<std::vector<OwnSegment>*>(all)->push_back(
            {*module->dlpi_name != 0 ? module->dlpi_name : "/proc/self/exe",
             module->dlpi_addr + header.p_vaddr, header.p_memsz, header.p_offset});
      }
    }
    return 0;
  };
  dl_iterate_phdr(note, &segments);
  return segments;
}

TEST_CASE("this program's stack, through libc and a signal, is as the C++ runtime finds it") {
  own_sample = {};
  const auto handler = std::signal(SIGUSR1, take_own_sample);
  std::array numbers{2, 1};
  std::qsort(numbers.data(), numbers.size(), sizeof(int), [](const void*, const void*) {
    return own_sample.callers.empty() ? std::raise(SIGUSR1) : 0;
  });
  static_cast<void>(std::signal(SIGUSR1, handler));

  const Binaries binaries;
  const auto code = own_code();
  Unwinder unwinder([&](std::uint32_t module) { return binaries.open(code[module].path); });
  const auto locate = [&](std::uint64_t address) {
    for (std::uint32_t i = 0; i < code.size(); ++i) {
      if (const std::uint64_t offset = address - code[i].start; offset < code[i].size) {
        return CodePlace{CodePlace::Kind::file, i, code[i].file_offset + offset};
      }
    }
    return CodePlace{};
  };
  Unwound found =
      unwind(unwinder,
             {StackCopy::Arch::x86_64, 0xf001c2, bytes_of(own_sample.registers), own_sample.stack},
             locate);
  CHECK(found.end == UnwindEnd::complete);
  REQUIRE(own_sample.callers.size() > 8);
  // The two looked from different places in one function.
  found.addresses.front() = own_sample.callers.front();
  CHECK(found.addresses == own_sample.callers);
}

#endif

}  // namespace
}  // namespace symbolicate::test
