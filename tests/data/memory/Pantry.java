import java.nio.ByteBuffer;
import java.util.*;
import java.util.zip.Deflater;

/// Keeps some native memory, and frees some on another thread.
public class Pantry {
  static List<ByteBuffer> kept = new ArrayList<>();
  static void keep() { for (int i = 0; i < 30; ++i) kept.add(ByteBuffer.allocateDirect(100000)); }
  static void churn() throws Exception {
    List<Deflater> all = new ArrayList<>();
    for (int i = 0; i < 20; ++i) all.add(new Deflater());
    Thread thread = new Thread(() -> all.forEach(Deflater::end));
    thread.start();
    thread.join();
  }
  public static void main(String[] words) throws Exception { keep(); churn(); }
}
