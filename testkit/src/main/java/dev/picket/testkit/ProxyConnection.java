package dev.picket.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * One connection through a {@link FaultProxy}. Each direction has a reader thread and a writer
 * thread, so that held bytes are still delivered after their sender disconnects, and delays do not
 * accumulate.
 */
final class ProxyConnection {
  private static final int READ_BUFFER_BYTES = 64 * 1024;
  private static final int MAX_QUEUED_CHUNKS = 512;

  /** The result of one socket read. Empty {@code bytes} mark the end of the stream. */
  @SuppressWarnings("ArrayRecordComponent") // Chunks are never compared.
  private record Chunk(byte[] bytes, long dueNanos) {}

  private interface Task {
    void run() throws IOException, InterruptedException;
  }

  private final FaultProxy proxy;
  private final Socket client;
  private final Socket server = new Socket();
  private final Queue<Trap> awaitingReply = new ConcurrentLinkedQueue<>();
  private final List<Thread> threads = new ArrayList<>();
  private boolean closed;

  ProxyConnection(FaultProxy proxy, Socket client) {
    this.proxy = proxy;
    this.client = client;
  }

  void open(InetSocketAddress target) {
    startThread(() -> {
      server.connect(target);
      new Forwarder(Direction.REQUEST, client, server).start();
      new Forwarder(Direction.REPLY, server, client).start();
    });
  }

  /** Closes both sides with a TCP reset. */
  void reset() {
    for (Socket socket : List.of(client, server)) {
      runIgnoringIoException(() -> socket.setSoLinger(true, 0));
    }
    close();
  }

  private synchronized void close() {
    closed = true;
    runIgnoringIoException(client::close);
    runIgnoringIoException(server::close);
    threads.forEach(Thread::interrupt);
    proxy.removeConnection(this);
  }

  private synchronized void startThread(Task task) {
    if (!closed) {
      threads.add(
          Thread.startVirtualThread(() -> {
            try {
              task.run();
            } catch (IOException | InterruptedException _) {
              reset();
            }
          }));
    }
  }

  private static void runIgnoringIoException(Task task) {
    try {
      task.run();
    } catch (IOException _) {
      // The socket is closed. Its reader reports that after the bytes that precede it.
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  /** Forwards one direction of the connection. */
  private final class Forwarder {
    private final Direction direction;
    private final Socket source;
    private final Socket destination;
    private final BlockingQueue<Chunk> queue = new LinkedBlockingQueue<>(MAX_QUEUED_CHUNKS);

    /** The most recently forwarded bytes, in which a match may begin. */
    private String tail = "";

    Forwarder(Direction direction, Socket source, Socket destination) {
      this.direction = direction;
      this.source = source;
      this.destination = destination;
    }

    void start() throws IOException {
      destination.setTcpNoDelay(true);
      startThread(this::read);
      startThread(this::write);
    }

    private void read() throws InterruptedException {
      byte[] buffer = new byte[READ_BUFFER_BYTES];
      int length;
      do {
        try {
          length = Math.max(0, source.getInputStream().read(buffer));
        } catch (IOException _) {
          length = 0;
        }
        long due = System.nanoTime() + proxy.getDelay().toNanos();
        queue.put(new Chunk(Arrays.copyOf(buffer, length), due));
      } while (length > 0);
    }

    private void write() throws IOException, InterruptedException {
      for (byte[] bytes = takeChunk(); bytes.length > 0; bytes = takeChunk()) {
        for (int copies = applyTraps(bytes); copies > 0; copies--) {
          send(bytes);
        }
      }
      switch (direction) {
        // Half-close: the server replies to the requests that it has received, and then closes its
        // side.
        case REQUEST -> runIgnoringIoException(server::shutdownOutput);
        case REPLY -> close();
      }
    }

    private byte[] takeChunk() throws InterruptedException {
      Chunk chunk = queue.take();
      long remainingNanos = chunk.dueNanos() - System.nanoTime();
      if (remainingNanos > 0) {
        Thread.sleep(Duration.ofNanos(remainingNanos));
      }
      proxy.awaitForwardingEnabled();
      return chunk.bytes();
    }

    private void send(byte[] bytes) throws InterruptedException {
      proxy.awaitForwardingEnabled();
      // Recorded before the write, so that a test that observes the bytes also finds them counted.
      if (direction == Direction.REQUEST) {
        proxy.recordRequest(bytes);
      }
      runIgnoringIoException(() -> destination.getOutputStream().write(bytes));
    }

    /**
     * Applies the trap that matches {@code bytes}, if any, and returns the number of times to
     * deliver them.
     */
    private int applyTraps(byte[] bytes) throws InterruptedException {
      String window = tail + new String(bytes, ISO_8859_1);
      int forwardedLength = tail.length();
      tail = window.substring(Math.max(0, window.length() - Match.MAX_BYTES));

      Trap trap = direction == Direction.REPLY ? awaitingReply.poll() : null;
      if (trap == null) {
        trap = proxy.claimTrap(direction, window, forwardedLength);
      }
      if (trap == null) {
        return 1;
      }
      if (trap.match.faultDirection != direction) {
        awaitingReply.add(trap);
        return 1;
      }
      trap.markHit();
      return switch (trap.effect) {
        case HOLD, HOLD_ALL -> {
          trap.awaitRelease();
          yield 1;
        }
        case LOSE -> {
          reset();
          yield 0;
        }
        case DUPLICATE -> 2;
      };
    }
  }
}
