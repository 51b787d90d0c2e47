package dev.picket.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.testkit.support.Ports;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.SslOptions;
import redis.clients.jedis.exceptions.JedisConnectionException;

class RedisServerTest {
  @Test
  void restartsEmptyOrFromItsLastSnapshot() {
    try (var redis = RedisServer.start()) {
      redis.execute("SET", "k", "lost");
      redis.restart();
      assertThat(redis.execute("GET", "k")).isNull();

      redis.execute("SET", "k", "old");
      redis.snapshot();
      redis.execute("SET", "k", "new");
      redis.kill();
      assertThat(Ports.isOpen(redis.getAddress())).isFalse();
      redis.restart();
      assertThat(redis.execute("GET", "k")).isEqualTo("old");
    }
  }

  @Test
  void closeKillsProcessAndDeletesFiles() {
    var redis = RedisServer.start();
    redis.freeze();

    redis.close();

    assertThat(redis.isAlive()).isFalse();
    assertThat(redis.directory).doesNotExist();
  }

  @Test
  void doesNotReplyWhileFrozen() throws Exception {
    try (var redis = RedisServer.start();
        var socket = new Socket(Ports.LOOPBACK, redis.getPort())) {
      redis.freeze();
      socket.getOutputStream().write(new byte[] {'P', 'I', 'N', 'G', '\n'});
      socket.setSoTimeout(200);
      assertThatThrownBy(() -> socket.getInputStream().read())
          .isInstanceOf(SocketTimeoutException.class);

      redis.thaw();

      socket.setSoTimeout(30_000);
      assertThat(socket.getInputStream().readNBytes(5)).asString().isEqualTo("+PONG");
    }
  }

  @Test
  void commandCountsExcludeInfo() {
    try (var redis = RedisServer.start()) {
      long before = redis.getCommandCount();
      redis.execute("GET", "a");
      redis.execute("GET", "b");

      assertThat(redis.getCommandCount()).isEqualTo(before + 2);
      assertThat(redis.getCommandCounts()).containsAllEntriesOf(Map.of("get", 2L));
    }
  }

  @Test
  void requiresItsPassword() {
    try (var redis = RedisServer.builder().password("p@ss/word").start();
        var client = RedisClient.create(URI.create(redis.getUrl()))) {
      assertThat(client.ping()).isEqualTo("PONG");
      assertThatThrownBy(() -> ping(redis, DefaultJedisClientConfig.builder().resp2()))
          .hasMessageContaining("NOAUTH");
    }
  }

  @Test
  void appliesAclRulesToUser() {
    try (var redis = RedisServer.builder().user("app", "secret", "-flushall").start();
        var client = RedisClient.create(URI.create(redis.getUrl()))) {
      assertThat(client.set("k", "v")).isEqualTo("OK");
      assertThatThrownBy(client::flushAll).hasMessageContaining("NOPERM");
      assertThatThrownBy(() -> ping(redis, DefaultJedisClientConfig.builder().resp2()))
          .hasMessageContaining("NOAUTH");
    }
  }

  @Test
  void requiresClientCertificateOnlyWithMutualTls() {
    SslOptions trustOnly =
        SslOptions.builder()
            .truststore(
                Certificates.shared().getTrustStore().toFile(), Certificates.PASSWORD.toCharArray())
            .build();
    var anonymous = DefaultJedisClientConfig.builder().sslOptions(trustOnly);
    try (var oneWay = RedisServer.builder().tls().start();
        var mutual = RedisServer.builder().mutualTls().start()) {
      assertThat(oneWay.getUrl()).startsWith("rediss://");
      assertThat(ping(oneWay, anonymous)).isTrue();
      assertThatThrownBy(() -> ping(oneWay, DefaultJedisClientConfig.builder()))
          .isInstanceOf(JedisConnectionException.class);
      assertThatThrownBy(() -> ping(mutual, anonymous))
          .isInstanceOf(JedisConnectionException.class);
      assertThat(mutual.execute("PING")).isEqualTo("PONG");
    }
  }

  @Test
  void rejectsWritesAtMaxMemory() {
    try (var redis = RedisServer.builder().maxMemory("4mb", "noeviction").start()) {
      redis.execute("SETRANGE", "big", "8000000", "x");

      assertThatThrownBy(() -> redis.execute("SET", "k", "v")).hasMessageContaining("OOM");
    }
  }

  @Test
  void startFailureMessageContainsLog() {
    assertThatThrownBy(() -> RedisServer.builder().config("no-such-directive", "1").start())
        .hasMessageContaining("no-such-directive");
  }

  private static boolean ping(RedisServer redis, DefaultJedisClientConfig.Builder config) {
    var address = new HostAndPort("127.0.0.1", redis.getPort());
    try (var connection = new Connection(address, config.timeoutMillis(30_000).build())) {
      return connection.ping();
    }
  }
}
