/* One function, called after the build, that lies at 0x1000 in each. Its calls span several szip
   chunks, so that a branch filter has work in each. */
__attribute__((visibility("hidden"))) void ripple(void);

#define TEN(x) x x x x x x x x x x
void BUILD(void) { TEN(TEN(TEN(ripple(); ripple();))) }

__attribute__((noinline)) void ripple(void) { __asm__ volatile(""); }
