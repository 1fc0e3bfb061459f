/* The tests build this for every native format. They know its line numbers. */
volatile int depth;

static inline __attribute__((always_inline)) void ripple(int n) {
  depth = n * 3; /* line 5 */
}

static inline __attribute__((always_inline)) void splash(int n) {
  depth = n;
  ripple(n + 1); /* line 10 */
  depth = n + 2;
}

static __attribute__((noinline)) int hidden(int n);

int swim(int n) {
  depth = 7;
  splash(n); /* line 18 */
  return hidden(n) + 1;
}

int dive(int n) { return depth + n; }

static __attribute__((noinline)) int hidden(int n) {
  for (int i = 0; i < n; ++i) {
    ripple(i);
  }
  return depth;
}

int surface(int n) { return hidden(n * 5) * 2; }
