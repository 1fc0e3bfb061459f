#include "tests/formats/symbols/binaries.h"
#include "tests/support/fixtures.h"

namespace symbolicate::test {
namespace {

/// The instructions, a line each, after checking that they leave no gap.
std::string listing(const Binaries& binaries, std::string_view file, std::uint64_t start,
                    std::uint64_t size, AssemblySyntax syntax = AssemblySyntax::att) {
  const Disassembly code = binaries.open(testdata(file))->disassemble(start, size, syntax);
  std::string text = code.failure;
  for (const Instruction& instruction : code.instructions) {
    CHECK(instruction.address == std::exchange(start, start + instruction.size));
    text += instruction.text + "\n";
  }
  return text;
}

TEST_CASE("instructions are those of the fixture's source, with callees and data") {
  const Binaries binaries;
  CHECK(listing(binaries, "native/kite_arm64.so", 0x143c, 20) ==
        "paciasp\nstp x29, x30, [sp, #-0x30]!\nmov x29, sp\nbl 0x1450 <tug>\n"
        "bl 0x14a0 <wind@plt>\n");
  CHECK(listing(binaries, "native/kite_arm64.so", 0x1460, 12) == "ret\n.word 0x12345678\nnop\n");
  CHECK(listing(binaries, "native/kite_arm64.so", 0x9000, 4) == "the binary has no code at 0x9000");
}

TEST_CASE("Thumb, Arm and x86 code is as llvm-objdump lists it") {
  const Binaries binaries;
  CHECK(listing(binaries, "android/armv7.so", 0x1000, 8) ==
        "push {r7, lr}\nmov r7, sp\nbl 0x2f48 <ripple>\n");
  CHECK(listing(binaries, "android/armv6.so", 0x1000, 12) ==
        "push {r11, lr}\nmov r11, sp\nbl 0x2f4c <ripple>\n");
  CHECK(listing(binaries, "android/x86.so", 0x100b, 7) ==
        "addl $0x4872, %ebx\ncalll 0x3730 <ripple>\n");
  CHECK(listing(binaries, "android/x86.so", 0x1000, 2, AssemblySyntax::intel) ==
        "push ebp\nmov ebp, esp\n");
}

}  // namespace
}  // namespace symbolicate::test
