package dev.picket.quarkus.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.picket.testkit.Servers;
import io.quarkus.test.QuarkusDevModeTest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.util.List;
import java.util.stream.Collectors;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DevModeTest {
  private static final int PORT = findFreePort();

  @RegisterExtension
  static final QuarkusDevModeTest APP =
      new QuarkusDevModeTest()
          .withApplicationRoot(jar ->
              jar.addClass(GreetingResource.class)
                  .addAsResource(new StringAsset(formatSettings()), "application.properties"));

  @Test
  void reloadClearsCachedResultsAndClosesOldManager() throws IOException {
    awaitHits();
    assertThat(getGreeting()).contains("hello");
    List<Thread> oldThreads = getPicketThreads();
    assertThat(oldThreads).isNotEmpty();

    APP.modifySourceFile(GreetingResource.class, source -> source.replace("hello", "welcome"));

    assertThat(getGreeting()).contains("welcome");
    awaitHits();
    await()
        .atMost(AbstractCachedMethodsTest.TIMEOUT)
        .until(() -> oldThreads.stream().noneMatch(Thread::isAlive));
  }

  private static String formatSettings() {
    var settings = Servers.shared().settings();
    settings.setProperty("quarkus.cache.type", "picket");
    settings.setProperty("quarkus.http.port", Integer.toString(PORT));
    return settings.entrySet().stream().map(Object::toString).collect(Collectors.joining("\n"));
  }

  private static int findFreePort() {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void awaitHits() {
    await()
        .atMost(AbstractCachedMethodsTest.TIMEOUT)
        .until(() -> getGreeting().equals(getGreeting()));
  }

  private static List<Thread> getPicketThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("picket-"))
        .toList();
  }

  private static String getGreeting() throws IOException {
    var url = URI.create("http://127.0.0.1:" + PORT).toURL();
    try (var in = url.openConnection(Proxy.NO_PROXY).getInputStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
