// Functions that are local to their file, to which GCC gives no linkage name.
#define INLINE __attribute__((always_inline))

volatile long sink;

namespace {
struct Left {
  INLINE static void pull() { sink = 1; }
};
struct Right {
  INLINE void pull(const char* const, unsigned long) const { sink = 2; }
};
}  // namespace

namespace kite {
typedef short Length;
INLINE static inline void step(Length) { sink = 3; }
INLINE static inline void step(const Left&, long long*) { sink = 4; }
extern "C" INLINE inline void plain() { sink = 5; }

int fly(int n) {
  Left::pull();
  Right().pull("", 0);
  step(0);
  step(Left(), nullptr);
  plain();
  [](int) INLINE { sink = 6; }(n);
  [](int) INLINE { sink = 7; }(n);
  return n;
}
}  // namespace kite
