package dev.picket.testkit.support;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Reserves loopback ports that stay free while their server is down, so that it can restart on
 * them.
 */
public final class Ports {
  public static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

  // Below the ephemeral port range of Linux and macOS, which outgoing connections use.
  private static final int MIN_PORT = 12_000;
  private static final int MAX_PORT_EXCLUSIVE = 32_000;

  // A bound UDP port reserves the TCP port of the same number against the test kits of other JVMs.
  private static final List<DatagramSocket> reservations = new ArrayList<>();

  private Ports() {}

  public static synchronized int reserve() {
    IOException failure = null;
    for (int attempt = 0; attempt < 1_000; attempt++) {
      int port = ThreadLocalRandom.current().nextInt(MIN_PORT, MAX_PORT_EXCLUSIVE);
      // The probe binds without listening: a child process that is being forked briefly inherits
      // every socket.
      try (var probe = new Socket()) {
        probe.setReuseAddress(true);
        probe.bind(new InetSocketAddress(LOOPBACK, port));
        reservations.add(new DatagramSocket(port, LOOPBACK));
        return port;
      } catch (IOException e) {
        failure = e;
      }
    }
    throw new IllegalStateException("No free loopback port in 1,000 attempts", failure);
  }

  public static boolean isOpen(InetSocketAddress address) {
    try (var socket = new Socket()) {
      socket.connect(address, 1_000);
      return true;
    } catch (IOException _) {
      return false;
    }
  }

  public static String formatAddress(InetSocketAddress address) {
    return address.getAddress().getHostAddress() + ":" + address.getPort();
  }

  public static InetSocketAddress parseAddress(String hostAndPort) {
    int colon = hostAndPort.lastIndexOf(':');
    if (colon < 0) {
      throw new IllegalArgumentException("Expected host:port, but got " + hostAndPort);
    }
    return new InetSocketAddress(
        hostAndPort.substring(0, colon).strip(),
        Integer.parseInt(hostAndPort.substring(colon + 1).strip()));
  }
}
