import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.LocalDateTime;

/** The shop's Java service. It wraps its errors twice, as frameworks do. */
public class Ledger {
  public static void main(String[] args) throws IOException {
    log("Starting Ledger " + System.getenv("VERSION"));
    try {
      log("Settling in batches of " + Integer.parseInt(System.getenv("BATCH_SIZE")));
      connect(System.getenv("PAYMENTS_HOST"), Integer.parseInt(System.getenv("PAYMENTS_TLS_PORT")));
    } catch (RuntimeException e) {
      throw new IllegalStateException("Failed to initialize component 'settlementService'", e);
    }
    try (ServerSocket server = new ServerSocket(Integer.parseInt(System.getenv("PORT")))) {
      log("Started Ledger on port " + server.getLocalPort());
      while (true) {
        server.accept().close();
      }
    }
  }

  private static void connect(String host, int port) {
    log("Connecting to " + host + ":" + port);
    try {
      new Socket(host, port).close();
    } catch (IOException e) {
      throw new UncheckedIOException("Could not open a connection to the payment gateway", e);
    }
  }

  private static void log(String message) {
    System.out.println(LocalDateTime.now() + "  INFO [main] Ledger : " + message);
  }
}
