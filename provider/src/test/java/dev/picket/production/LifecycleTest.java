package dev.picket.production;

import static dev.picket.production.DeploymentFixture.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.PicketCache;
import dev.picket.internal.util.PeriodicTask;
import dev.picket.production.RedeployingContainer.Layout;
import dev.picket.testkit.ChildJvm;
import dev.picket.testkit.ProxiedServers;
import dev.picket.testkit.Servers;
import java.io.File;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Opening and closing managers, in JVMs that have only the jars of Picket's runtime class path. */
class LifecycleTest {
  private static final Duration TIMEOUT = Duration.ofMinutes(4);

  @AutoClose private final DeploymentFixture fixture = new DeploymentFixture();

  private ChildJvm startContainer(Layout layout, int deploymentCount, Properties settings)
      throws Exception {
    String picketClassPath;
    try (InputStream jars = LifecycleTest.class.getResourceAsStream("runtime.classpath")) {
      picketClassPath =
          getCodeLocation(PicketCache.class)
              + File.pathSeparator
              + new String(jars.readAllBytes(), UTF_8);
    }
    return fixture.register(
        ChildJvm.of(RedeployingContainer.class)
            .jvmOptions(
                "-cp",
                getCodeLocation(RedeployingContainer.class),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC")
            // The JDK's serialisation retains classes through soft references.
            .jvmOptions("-XX:SoftRefLRUPolicyMSPerMB=0")
            .properties(settings)
            .arguments(layout.name(), Integer.toString(deploymentCount), picketClassPath)
            .start());
  }

  private static String getCodeLocation(Class<?> type) throws Exception {
    return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
  }

  /** Returns the duration of each deployment in ms. */
  private static List<Long> assertNoLeaks(ChildJvm child) {
    String times = child.receive(TIMEOUT);
    assertThat(child.receive()).as("leaked threads").isEqualTo("[]");
    assertThat(child.receive()).as("leaked class loaders").isEqualTo("0");
    assertThat(child.log())
        .doesNotContain(
            "Unsafe", "restricted method", "SEVERE", PeriodicTask.FAILURE_MESSAGE, "is closed");
    return Arrays.stream(times.split(" ", -1)).map(Long::valueOf).toList();
  }

  private static void assertDeploymentTime(String mode, List<Long> times) {
    // The first deployment also loads Picket's classes.
    List<Long> warmTimes = times.stream().skip(1).sorted().toList();
    long median = warmTimes.get(warmTimes.size() / 2);
    System.out.printf(
        "%s deployments: first %d ms, median %d ms, maximum of the others %d ms%n",
        mode, times.getFirst(), median, warmTimes.getLast());
    assertThat(DeploymentFixture.TIMED ? warmTimes.getLast() : median)
        .isLessThan(DeploymentFixture.scaleTimeLimit(Duration.ofSeconds(1)).toMillis());
  }

  @Test
  @RunsConcurrently
  void hundredLocalManagersLeakNothing() throws Exception {
    assertDeploymentTime(
        "local", assertNoLeaks(startContainer(Layout.SHARED, 100, new Properties())));
  }

  @Test
  @RunsConcurrently
  void hundredSharedManagersLeakNothing() throws Exception {
    ProxiedServers proxies = fixture.register(Servers.shared().proxied());
    ChildJvm child = startContainer(Layout.SHARED, 100, proxies.getServers().settings());
    assertDeploymentTime("shared", assertNoLeaks(child));

    assertThat(proxies.cql().getRequestByteCount()).isPositive();
    waitUntil(() ->
        assertThat(proxies.redis().getConnectionCount() + proxies.cql().getConnectionCount())
            .isZero());
    assertThat(child.isAlive()).isTrue();
  }

  @Test
  @RunsConcurrently
  void applicationThatBundlesPicketCanBeUnloaded() throws Exception {
    assertNoLeaks(startContainer(Layout.BUNDLED, 2, Servers.shared().settings()));
  }

  @Test
  @RunsConcurrently
  void jvmExitsWithoutClosingItsManager() throws Exception {
    ChildJvm child = startContainer(Layout.ABANDONED, 1, Servers.shared().settings());
    assertThat(child.receive(TIMEOUT)).isEqualTo("deployed");
    assertThat(child.awaitExit(Duration.ofSeconds(60))).isZero();
  }
}
