package dev.picket.testkit;

import static dev.picket.testkit.support.Polling.await;

import dev.picket.testkit.support.Ports;
import dev.picket.testkit.support.UncheckedIo;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A loopback TCP proxy between one client and a server, which injects faults on request. It
 * preserves the byte order of each connection: traffic that follows a held message waits behind it.
 */
public final class FaultProxy implements AutoCloseable {
  private record Listener(ServerSocket socket, Thread acceptor) {}

  private volatile InetSocketAddress target;
  private final InetSocketAddress address = new InetSocketAddress(Ports.LOOPBACK, Ports.reserve());
  private final Set<ProxyConnection> connections = ConcurrentHashMap.newKeySet();
  private final List<Trap> traps = new CopyOnWriteArrayList<>();
  private final List<Recording> recordings = new CopyOnWriteArrayList<>();
  private final AtomicLong requestBytes = new AtomicLong();
  private volatile CountDownLatch forwardingEnabled = new CountDownLatch(0);
  private volatile Duration delay = Duration.ZERO;
  private @Nullable Listener listener;

  private FaultProxy(InetSocketAddress target) {
    this.target = target;
  }

  public static FaultProxy to(InetSocketAddress target) {
    var proxy = new FaultProxy(target);
    proxy.heal();
    return proxy;
  }

  public InetSocketAddress getAddress() {
    return address;
  }

  public String getHostAndPort() {
    return Ports.formatAddress(address);
  }

  /**
   * Resets every connection, discarding in-flight data, and refuses new connections until {@link
   * #heal}.
   */
  public synchronized void cut() {
    if (listener instanceof Listener(ServerSocket socket, Thread acceptor)) {
      listener = null;
      UncheckedIo.run(socket::close);
      // Waits for the acceptor, so that a connection that it has just accepted is reset too.
      UncheckedIo.run(acceptor::join);
    }
    resetConnections();
  }

  /**
   * Resets every connection and forwards new ones to {@code server}, as a load balancer does after
   * a failover.
   */
  public void redirect(InetSocketAddress server) {
    target = server;
    resetConnections();
  }

  /** Resets every connection, and continues to accept new ones. */
  public void resetConnections() {
    // A snapshot, since a client may reconnect before this loop ends.
    List.copyOf(connections).forEach(ProxyConnection::reset);
  }

  /**
   * Stops forwarding, without closing connections, until {@link #heal}. Data sent meanwhile is then
   * delivered, as after a network partition; call {@link #cut} first to discard it.
   */
  public synchronized void blackhole() {
    if (forwardingEnabled.getCount() == 0) {
      forwardingEnabled = new CountDownLatch(1);
    }
  }

  /** Adds a latency of {@code oneWay} in each direction until {@link #heal}. */
  public void delay(Duration oneWay) {
    delay = oneWay;
  }

  /** Reverts {@link #cut}, {@link #blackhole} and {@link #delay}. Does not affect traps. */
  public synchronized void heal() {
    delay = Duration.ZERO;
    forwardingEnabled.countDown();
    if (listener == null) {
      await(getHostAndPort() + " to become bindable").until(() -> UncheckedIo.get(this::tryListen));
    }
  }

  private boolean tryListen() throws IOException {
    var socket = new ServerSocket();
    try {
      socket.setReuseAddress(true);
      socket.bind(address, 512);
    } catch (BindException _) {
      // A child process that was being forked during cut() still has the previous socket open.
      socket.close();
      return false;
    }
    listener = new Listener(socket, Thread.startVirtualThread(() -> acceptConnections(socket)));
    return true;
  }

  /** Delays the first match until the trap is released. Other connections are not affected. */
  public Trap hold(Match match) {
    return addTrap(match, Trap.Effect.HOLD);
  }

  /** Delays every match, including retries, until the trap is released. */
  public Trap holdAll(Match match) {
    return addTrap(match, Trap.Effect.HOLD_ALL);
  }

  /**
   * Drops the first match and resets its connection. For a loss that the client detects only by a
   * timeout, use {@link #hold}.
   */
  public Trap lose(Match match) {
    return addTrap(match, Trap.Effect.LOSE);
  }

  /** Delivers the first match twice. */
  public Trap duplicate(Match match) {
    return addTrap(match, Trap.Effect.DUPLICATE);
  }

  public Recording startRecording() {
    var recording = new Recording(recordings::remove);
    recordings.add(recording);
    return recording;
  }

  /** Returns the number of bytes forwarded to the server so far. */
  public long getRequestByteCount() {
    return requestBytes.get();
  }

  public int getConnectionCount() {
    return connections.size();
  }

  @Override
  public void close() {
    cut();
  }

  private Trap addTrap(Match match, Trap.Effect effect) {
    var trap = new Trap(match, effect);
    traps.removeIf(Trap::isDisarmed);
    traps.add(trap);
    return trap;
  }

  private void acceptConnections(ServerSocket socket) {
    try {
      while (true) {
        var connection = new ProxyConnection(this, socket.accept());
        connections.add(connection);
        connection.open(target);
      }
    } catch (IOException e) {
      if (!socket.isClosed()) {
        throw new IllegalStateException(
            "The proxy to " + target + " failed to accept a connection", e);
      }
    }
  }

  Duration getDelay() {
    return delay;
  }

  void awaitForwardingEnabled() throws InterruptedException {
    forwardingEnabled.await();
  }

  /**
   * Claims only the first armed trap that matches, so that two identical traps apply to two
   * messages.
   */
  @Nullable Trap claimTrap(Direction direction, String window, int forwardedLength) {
    for (Trap trap : traps) {
      if (trap.match.patternDirection == direction
          && trap.match.matches(window, forwardedLength)
          && trap.tryClaim()) {
        return trap;
      }
    }
    return null;
  }

  void recordRequest(byte[] bytes) {
    requestBytes.addAndGet(bytes.length);
    recordings.forEach(recording -> recording.add(bytes));
  }

  void removeConnection(ProxyConnection connection) {
    connections.remove(connection);
  }
}
