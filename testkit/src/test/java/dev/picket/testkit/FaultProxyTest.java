package dev.picket.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.picket.testkit.support.Ports;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ConnectException;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.RedisClient;

class FaultProxyTest {
  @AutoClose private final RedisServer redis = RedisServer.start();
  @AutoClose private final FaultProxy proxy = FaultProxy.to(redis.getAddress());

  /** A client for Redis inline commands, without retries that could hide a fault. */
  private final class Client implements AutoCloseable {
    private final Socket socket = new Socket(Ports.LOOPBACK, proxy.getAddress().getPort());
    private final BufferedReader replies =
        new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));

    Client() throws IOException {}

    void send(String text) throws IOException {
      socket.getOutputStream().write(text.getBytes(UTF_8));
    }

    String receive() throws IOException {
      socket.setSoTimeout(30_000);
      return replies.readLine();
    }

    String ask(String command) throws IOException {
      send(command + "\n");
      return receive();
    }

    void assertNoReply() throws IOException {
      socket.setSoTimeout(100);
      assertThatThrownBy(replies::readLine).isInstanceOf(SocketTimeoutException.class);
    }

    @Override
    public void close() throws IOException {
      socket.setSoLinger(true, 0);
      socket.close();
    }
  }

  @Test
  void countsAndRecordsForwardedRequests() throws IOException {
    try (var client = new Client()) {
      client.ask("INCR a");
      Recording recording = proxy.startRecording();
      client.ask("PING");
      recording.close();
      client.ask("INCR a");

      assertThat(recording.getRequests()).isEqualTo("PING\n");
      assertThat(proxy.getRequestByteCount()).isEqualTo(19);
    }
    waitUntil(() -> proxy.getConnectionCount() == 0);
  }

  @Test
  void forwardsLargeValuesUnchanged() {
    byte[] key = {1};
    byte[] value = new byte[12 << 20];
    new SplittableRandom(1).nextBytes(value);
    try (var client = RedisClient.create("127.0.0.1", proxy.getAddress().getPort())) {
      client.set(key, value);

      assertThat(client.get(key)).isEqualTo(value);
    }
  }

  @Test
  void cutResetsAndRefusesConnectionsUntilHealed() throws IOException {
    try (var client = new Client()) {
      client.ask("PING");
      proxy.cut();
      assertThatThrownBy(client::receive).isInstanceOf(SocketException.class);
      assertThatThrownBy(Client::new).isInstanceOf(ConnectException.class);
    }
    proxy.heal();
    try (var client = new Client()) {
      assertThat(client.ask("PING")).isEqualTo("+PONG");
    }
  }

  @Test
  void blackholeStallsTrafficUntilHealed() throws IOException {
    proxy.blackhole();
    try (var client = new Client()) {
      client.send("INCR a\n");
      client.assertNoReply();
      assertThat(redis.execute("GET", "a")).isNull();

      proxy.heal();

      assertThat(client.receive()).isEqualTo(":1");
    }
  }

  @Test
  void delayAppliesInBothDirections() throws IOException {
    proxy.delay(Duration.ofMillis(100));
    try (var client = new Client()) {
      long start = System.nanoTime();
      client.ask("PING");

      assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(200));
    }
  }

  @Test
  void dropsReplyToExecutedRequest() throws IOException {
    Trap trap = proxy.lose(Match.replyTo("INCR"));
    try (var client = new Client()) {
      assertThat(client.ask("PING")).isEqualTo("+PONG");
      assertThatThrownBy(() -> client.ask("INCR a")).isInstanceOf(SocketException.class);
    }
    assertThat(trap.wasHit()).isTrue();
    try (var client = new Client()) {
      assertThat(client.ask("INCR a")).isEqualTo(":2");
    }
  }

  @Test
  void duplicatesOneReplyOrRequest() throws IOException {
    try (var client = new Client()) {
      proxy.duplicate(Match.anyReply());
      assertThat(client.ask("INCR a")).isEqualTo(":1");
      assertThat(client.receive()).isEqualTo(":1");

      proxy.duplicate(Match.anyRequest());
      assertThat(client.ask("INCR a")).isEqualTo(":2");
      assertThat(client.receive()).isEqualTo(":3");
      client.assertNoReply();
    }
  }

  @Test
  void heldRequestIsDeliveredAfterLaterRequestAndClientDisconnect() throws IOException {
    Trap trap = proxy.hold(Match.request("SET k"));
    try (var client = new Client()) {
      client.send("SET k late\n");
      trap.awaitHit();
    }
    try (var client = new Client()) {
      assertThat(client.ask("SET k early")).isEqualTo("+OK");
    }
    assertThat(redis.execute("GET", "k")).isEqualTo("early");

    trap.release();

    waitUntil(() -> "late".equals(redis.execute("GET", "k")));
    waitUntil(() -> proxy.getConnectionCount() == 0);
  }

  @Test
  void holdsEveryMatchingReplyUntilReleased() throws IOException {
    try (var first = new Client();
        var second = new Client()) {
      Trap trap = proxy.holdAll(Match.reply("PONG"));
      assertThat(first.ask("INCR a")).isEqualTo(":1");
      first.send("PING\n");
      second.send("PING\n");
      first.assertNoReply();
      second.assertNoReply();

      trap.release();

      assertThat(first.receive()).isEqualTo("+PONG");
      assertThat(second.receive()).isEqualTo("+PONG");
    }
  }

  @Test
  void matchesPatternThatSpansTwoReads() throws IOException {
    try (var client = new Client();
        Trap trap = proxy.hold(Match.request("needle"))) {
      client.send("INCR nee");
      waitUntil(() -> proxy.getRequestByteCount() == 8);
      client.send("dle\n");

      trap.awaitHit();
      assertThat(redis.execute("GET", "needle")).isNull();
    }
  }

  @Test
  void doesNotMatchAlreadyForwardedBytes() throws IOException {
    try (var client = new Client()) {
      client.ask("INCR needle");
      Trap trap = proxy.hold(Match.request("needle\n"));

      assertThat(client.ask("PING")).isEqualTo("+PONG");
      assertThat(trap.wasHit()).isFalse();
    }
  }

  private static void waitUntil(Callable<Boolean> condition) {
    await().atMost(Duration.ofSeconds(30)).until(condition);
  }
}
