// The tests build this for the names of C++. They know its line numbers.
volatile int scales;

namespace pond {
struct Fish {
  __attribute__((always_inline)) void flick(int n) { scales = n * 3; }  // line 6
  int swim(int n, char* to);
};

int Fish::swim(int n, char* to) {
  flick(n);  // line 11
  const auto turn = [to](int by) __attribute__((noinline)) { return scales + to[by]; };
  return turn(n) + turn(n + 1);
}
}  // namespace pond
