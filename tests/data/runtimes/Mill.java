import java.util.concurrent.*;
public class Mill {
  static volatile long n;
  static void grind() { while (true) n++; }
  static void rest() { try { Thread.sleep(100000); } catch (Exception e) {} }
  public static void main(String[] a) {
    Thread.ofVirtual().name("grinder").start(Mill::grind);
    var pool = Executors.newVirtualThreadPerTaskExecutor();
    for (int i = 0; i < 2; i++) pool.submit(Mill::rest);
    System.out.println("up");
    rest();
  }
}
