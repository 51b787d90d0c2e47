package dev.picket.internal.cql;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.datastax.oss.driver.internal.core.session.SessionWrapper;
import dev.picket.internal.config.Settings;
import dev.picket.internal.cql.compat.ShutdownBarrier;
import dev.picket.testkit.Servers;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;

class ShutdownBarrierTest {
  @Test
  void adminThreadDoesNotTerminateBeforeForceCloseReturns() {
    Settings settings =
        Settings.load(
            URI.create("urn:picket:default"),
            getClass().getClassLoader(),
            Servers.shared().settings());
    var barrier = new ShutdownBarrier();
    var session =
        SessionFactory.openSession(requireNonNull(settings.sharedMode()).scylla(), barrier);
    var delayedSession =
        new SessionWrapper(session) {
          @Override
          public CompletionStage<Void> forceCloseAsync() {
            CompletionStage<Void> closed = super.forceCloseAsync();
            // Without the barrier, the shutdown completes within milliseconds.
            await().during(Duration.ofSeconds(1)).until(() -> !session.isClosed());
            return closed;
          }
        };

    assertThat(barrier.closeSession(delayedSession)).succeedsWithin(Duration.ofSeconds(30));
  }
}
