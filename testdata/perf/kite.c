// A program without a C library, so that all its code and unwind tables are in one small file.
static volatile unsigned long wind;

static inline void reel(long turns) {
  for (long i = 0; i < turns; ++i) wind = wind * 3 + 1;
}

__attribute__((noinline)) void tug(void) { reel(9000000); }

__attribute__((noinline)) void steer(void) {
  tug();
  reel(3000000);
}

__attribute__((noinline)) void fly(void) {
  steer();
  tug();
  wind = 0;
}

// The outermost frame says that it has no caller, as the C library's does.
__asm__(
    ".globl _start\n"
    ".type _start, @function\n"
    "_start: .cfi_startproc\n"
    ".cfi_undefined rip\n"
    "xor %ebp, %ebp\n"
    "call fly\n"
    "mov $60, %eax\n"
    "xor %edi, %edi\n"
    "syscall\n"
    ".cfi_endproc\n"
    ".size _start, . - _start\n");
