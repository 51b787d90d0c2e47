package dev.picket.internal.config;

import static dev.picket.internal.config.SettingsFixtures.assertRejected;
import static dev.picket.internal.config.SettingsFixtures.loadShared;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ServerSettingsTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://h                       | SINGLE   | [h:6379]         |     | 0 |   |        | false
          redis://my_redis_1:7000/        | SINGLE   | [my_redis_1:7000] |    | 0 |   |        | false
          REDISS://:pw@h/3                | SINGLE   | [h:6379]         |     | 3 |   | pw     | true
          redis://u:p%40+%C3%A9%25@[::1]:1 | SINGLE  | [[::1]:1]        |     | 0 | u | p@+é%  | false
          redis://:a@b/c:#?@h             | SINGLE   | [h:6379]         |     | 0 |   | a@b/c:#? | false
          redis-sentinel://a:1,b/main     | SENTINEL | [a:1, b:26379]   | main | 0 |  |        | false
          rediss-sentinel://:pw@a/m%201/2 | SENTINEL | [a:26379]        | m 1 | 2 |   | pw     | true
          redis-cluster://a,b:2           | CLUSTER  | [a:6379, b:2]    |     | 0 |   |        | false
          rediss-cluster://u:pw@a/0       | CLUSTER  | [a:6379]         |     | 0 | u | pw     | true
          """)
  void parsesRedisUrl(
      String url,
      RedisTopology topology,
      String addresses,
      String master,
      int database,
      String user,
      String password,
      boolean tls) {
    var redis = loadShared("redis.url=" + url).redis();
    assertThat(redis.topology()).isEqualTo(topology);
    assertThat(redis.addresses()).hasToString(addresses);
    assertThat(redis.masterName()).isEqualTo(master);
    assertThat(redis.database()).isEqualTo(database);
    assertThat(redis.user()).isEqualTo(user);
    assertThat(redis.password()).isEqualTo(password);
    assertThat(redis.tls() != null).isEqualTo(tls);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "s3cret",
        "http://:s3cret@h",
        "redis://s3cret@h",
        "redis://:s3cret",
        "redis://u:s3cret",
        "redis://:s3cret@",
        "redis://:%s3cret@h",
        "redis://:s3cret@h:0",
        "redis://:s3cret@::1",
        "redis://:s3cret@a,b",
        "redis://:s3cret@h/x",
        "redis://h/0?password=s3cret",
        "redis-sentinel://:s3cret@h",
        "redis-sentinel://h/m?password=s3cret",
        "redis-cluster://:s3cret@h/1",
        "redis-cluster://:s3cret@a,,b"
      })
  void invalidUrlIsRejectedAndOmittedFromError(String url) {
    assertRejected(() -> loadShared("redis.url=" + url))
        .withMessageContaining("picket.redis.url")
        .withMessageNotContaining("s3cret")
        .withNoCause();
  }

  @Test
  void passwordSettingOverridesUrlAndIsNotDecoded() {
    for (String url : new String[] {"redis://u@h", "redis://u:old@h"}) {
      var redis = loadShared("redis.url=" + url, "redis.password= 5%+ ").redis();
      assertThat(redis.user()).isEqualTo("u");
      assertThat(redis.password()).isEqualTo(" 5%+ ");
    }
  }

  @Test
  void appliesScyllaDefaults() {
    var sharedMode = loadShared("scylla.contact-points=a, b_1:19042,[::1]");
    var scylla = sharedMode.scylla();
    assertThat(sharedMode.leases()).isTrue();
    assertThat(scylla.contactPoints())
        .containsExactly(
            new ServerAddress("a", 9042),
            new ServerAddress("b_1", 19042),
            new ServerAddress("::1", 9042));
    assertThat(scylla.localDatacenter()).isNull();
    assertThat(scylla.keyspace()).isEqualTo("picket");
    assertThat(scylla.replicationFactor()).isEqualTo(3);
    assertThat(scylla.username()).isNull();
    assertThat(scylla.tls()).isNull();
    assertThat(scylla.driver().isEmpty()).isTrue();
  }

  @Test
  void toStringOmitsCredentials() {
    var sharedMode =
        loadShared(
            "redis.url=redis-sentinel://u:s3cret1@h/m",
            "redis.sentinel-password=s3cret2",
            "scylla.username=u",
            "scylla.password=s3cret3",
            "scylla.driver.advanced.auth-provider.password=s3cret4");
    assertThat(sharedMode.redis().sentinelPassword()).isEqualTo("s3cret2");
    assertThat(sharedMode.scylla().password()).isEqualTo("s3cret3");
    assertThat(sharedMode.scylla().driver().getString("advanced.auth-provider.password"))
        .isEqualTo("s3cret4");
    assertThat(sharedMode.toString()).contains("h:26379", "s:9042").doesNotContain("s3cret");
  }

  @Test
  void tlsUsesDefaultContextOrConfiguredStores(@TempDir Path directory) throws Exception {
    assertThat(loadShared("scylla.tls.enabled=on").scylla().tls())
        .isSameAs(SSLContext.getDefault());

    String store = directory.resolve("store.p12").toString();
    var keytool =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
            "-genkeypair",
            "-keyalg",
            "EC",
            "-dname",
            "CN=test",
            "-keystore",
            store,
            "-storepass",
            "s3cret");
    assertThat(keytool.start().waitFor()).isZero();

    String url = "redis.url=rediss://h";
    for (String name : new String[] {"redis.tls.trust-store", "redis.tls.key-store"}) {
      String file = name + "=" + store;
      assertThat(loadShared(url, file, name + "-password=s3cret").redis().tls())
          .isNotNull()
          .isNotSameAs(SSLContext.getDefault());
      assertRejected(() -> loadShared(url, file, name + "-password=s3cret?"))
          .withMessageContaining(name + "-password")
          .withMessageNotContaining("s3cret");
      assertRejected(() -> loadShared(url, file)).withMessageContaining(name + "-password");
      assertRejected(() -> loadShared(url, file + "x")).withMessageContaining(store + "x");
      assertRejected(() -> loadShared(file)).withMessageContaining("TLS is off");
    }
  }
}
