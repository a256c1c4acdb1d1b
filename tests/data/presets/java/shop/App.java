package shop;

import java.util.*;
import java.util.function.*;

public class App {
  static volatile long sink;

  static long fib(int n) {
    long a = 0, b = 1;
    for (long i = 0; i < n * 20000; i++) {
      long next = (a + b) & 1023;
      a = b;
      b = next;
      sink = a;
    }
    return a;
  }

  static class Cart<T> {
    Cart() { fib(20); }

    void total(List<T> items, ToIntFunction<T> size) { items.forEach(item -> fib(size.applyAsInt(item))); }
  }

  public static void audit() { fib(20); }

  static void work() {
    try {
      for (long end = System.currentTimeMillis() + Long.getLong("ms", 700); System.currentTimeMillis() < end; ) {
        new Cart<Integer>().total(new ArrayList<>(List.of(10, 10)), n -> n);
        new Runnable() { public void run() { fib(20); } }.run();
        App.class.getMethod("audit").invoke(null);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  public static void main(String[] args) throws Exception {
    Thread worker = new Thread(App::work, "pool-1");
    worker.start();
    worker.join();
    work();
  }
}
