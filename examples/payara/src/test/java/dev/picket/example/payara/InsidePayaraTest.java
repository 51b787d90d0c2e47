package dev.picket.example.payara;

import static dev.picket.example.payara.PayaraMicro.TARGET;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.picket.example.payara.server.DeploymentConsole;
import dev.picket.testkit.ChildJvm;
import dev.picket.testkit.ProxiedServers;
import dev.picket.testkit.Servers;
import dev.picket.testkit.support.Ports;
import java.io.File;
import java.io.IOException;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.UUID;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The {@code probe} application, with the example's libraries, in a Payara that runs Hazelcast. */
class InsidePayaraTest {
  private static final Duration TIMEOUT = Duration.ofMinutes(3);
  private static final int PORT = Ports.reserve();

  @TempDir private static Path directory;
  private static ProxiedServers servers;
  private static ChildJvm payara;

  @BeforeAll
  static void startPayara() throws IOException {
    Path application = directory.resolve("probe/WEB-INF");
    PayaraMicro.copyPackage("probe", application.resolve("classes"));
    PayaraMicro.copyDirectory(Path.of("src/test/probe"), application);
    PayaraMicro.copyDirectory(TARGET.resolve("prices/WEB-INF/lib"), application.resolve("lib"));
    PayaraMicro.copyDirectory(TARGET.resolve("probe-libraries"), application.resolve("lib"));
    PayaraMicro.copyPackage("server", directory.resolve("server"));

    servers = Servers.shared().proxied();
    payara =
        ChildJvm.of(DeploymentConsole.class)
            .jvmOptions(PayaraMicro.FAST_STARTUP_OPTIONS)
            // Replaces this JVM's class path, from which Payara would load Picket first.
            .jvmOptions("-cp", PayaraMicro.JAR + File.pathSeparator + directory.resolve("server"))
            .jvmOptions(readManifestOptions())
            .jvmOptions(PayaraMicro.HAZELCAST_ON_LOOPBACK, "-XX:SoftRefLRUPolicyMSPerMB=0")
            .properties(servers.settings("test-" + UUID.randomUUID()))
            .arguments(PayaraMicro.WITH_HAZELCAST.createOptions(PORT).toArray(String[]::new))
            .start();
    deployProbe();
  }

  /** Returns the module options that {@code java -jar} would read from Payara's manifest. */
  private static String[] readManifestOptions() throws IOException {
    try (var jar = new JarFile(PayaraMicro.JAR.toFile())) {
      var manifest = jar.getManifest().getMainAttributes();
      return Stream.of("Add-Opens", "Add-Exports")
          .flatMap(name ->
              Stream.of(manifest.getValue(name).split(" +"))
                  .map(packageName ->
                      "--" + name.toLowerCase(Locale.ROOT) + "=" + packageName + "=ALL-UNNAMED"))
          .toArray(String[]::new);
    }
  }

  private static void deployProbe() {
    assertThat(payara.ask(directory.resolve("probe").toString(), TIMEOUT))
        .as(payara::log)
        .isEqualTo("[probe]");
    await()
        .atMost(TIMEOUT)
        .until(() -> get("ready?stored") + get("ready?ran"), "storedstored"::equals);
  }

  @AfterAll
  static void stopPayara() {
    payara.close();
    servers.close();
  }

  @Test
  void cachesAreInjectedFromPicketAndHazelcastStaysInjectable() {
    assertThat(get("injection")).isEqualTo("[PicketCachingProvider, true, 1]");
  }

  @Test
  void tckAnnotationTestsRunAndPass() {
    assertThat(get("tck"))
        .startsWith("ran 12, failed [], excluded [], ")
        .contains("blgMngr", "UsingDefaultCacheNameBlogManagerImpl.getEntryCached");
  }

  @Test
  void undeployLeaksNoThreadConnectionOrClassLoader() {
    assertThat(get("kept?before")).isEqualTo("before");
    assertThat(payara.ask("threads")).contains("picket-");
    assertThat(payara.ask("loaders")).isEqualTo("1");
    assertThat(servers.redis().getConnectionCount()).isPositive();

    assertThat(payara.ask("undeploy", TIMEOUT)).isEqualTo("[]");
    waitUntilResponse("threads", "[]");
    await()
        .until(
            () -> servers.redis().getConnectionCount() + servers.cql().getConnectionCount() == 0);

    deployProbe();
    assertThat(get("kept?after")).isEqualTo("before");
    waitUntilResponse("loaders", "1");
  }

  private static void waitUntilResponse(String command, String expected) {
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(() -> assertThat(payara.ask(command)).as(command).isEqualTo(expected));
  }

  private static String get(String path) {
    var uri = URI.create("http://127.0.0.1:" + PORT + "/probe/" + path);
    try (var body = uri.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
      return new String(body.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new AssertionError(payara.log(), e);
    }
  }
}
