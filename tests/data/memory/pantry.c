// Allocates in three ways: it keeps a table, frees a cache after the peak, and churns small buffers.
#include <stdlib.h>
#ifdef AD_HOC
#include <valgrind/dhat.h>
#endif
#include <string.h>
void *volatile table[30], *volatile cache[5];
static inline __attribute__((always_inline)) void* grab(size_t size) { return malloc(size); }
void keep_table(void) { for (int i = 0; i < 30; ++i) table[i] = grab(1000); }
void fill_cache(void) { for (int i = 0; i < 5; ++i) memcpy(cache[i] = malloc(40000), table[i], 1000); }
void drop_cache(void) { for (int i = 0; i < 5; ++i) free(cache[i]); }
void churn(void) { for (int i = 0; i < 100; ++i) free(malloc(200)); }
void spin(void) { for (volatile long i = 0; i < 60000000; ++i) {} }
int main(int count, char** words) {
  keep_table();
  fill_cache();
  drop_cache();
  churn();
  if (count > 1) spin();
#ifdef AD_HOC
  DHAT_AD_HOC_EVENT(7);
#endif
}
