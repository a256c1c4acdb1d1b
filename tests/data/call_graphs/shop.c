/* A program with shared callees, recursion, mutual recursion and a second thread. */
#include <pthread.h>

static volatile long sink;

void price(int count) {
  for (int i = 0; i < count; ++i) sink += i;
}

int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

int is_odd(int n);

int is_even(int n) {
  price(20);
  return n == 0 || is_odd(n - 1);
}

int is_odd(int n) { return n != 0 && is_even(n - 1); }

void browse(void) {
  for (int i = 0; i < 10; ++i) price(300);
}

void checkout(void) {
  price(9000);
  sink += fib(12) + is_even(40);
}

void* serve(void* unused) {
  browse();
  checkout();
  return unused;
}

int main(void) {
  pthread_t worker;
  pthread_create(&worker, 0, serve, 0);
  pthread_join(worker, 0);
  serve(0);
  serve(0);
  return 0;
}
