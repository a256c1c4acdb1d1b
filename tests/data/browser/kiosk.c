volatile unsigned long sink;
static inline __attribute__((always_inline)) void mix(int n) { for (int i = 0; i < n; i++) sink = sink * 31 + i; }
__attribute__((noinline)) void price(void) { mix(20000000); }
__attribute__((noinline)) void ticket(void) { for (int i = 0; i < 10000000; i++) sink++; }
__attribute__((noinline)) void sell(void) { price(); ticket(); }
void _start(void) { sell(); sell(); __asm__ volatile("syscall" : : "a"(60), "D"(0)); }
