package dev.picket.races;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.Admin;
import dev.picket.EntryReport.State;
import dev.picket.PicketManager;
import dev.picket.PicketManagerMXBean;
import dev.picket.PicketMetrics;
import dev.picket.testkit.ChildJvm;
import dev.picket.testkit.Servers;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import javax.cache.CacheException;
import javax.cache.configuration.MutableConfiguration;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

/** The status and metrics of a degraded namespace, and dropping a namespace. */
class AdministrationTest extends AbstractRaceTest {
  private static PicketManager getManager(Node node) {
    return node.manager().unwrap(PicketManager.class);
  }

  @Test
  void metricsIdentifyInstanceThatDelaysWriters() throws JMException {
    Node writer = startNode();
    Node slow = startNode();
    var registry = new SimpleMeterRegistry();
    new PicketMetrics(writer.manager()).bindTo(registry);
    writer.putWithRetry("k", "v");
    slow.awaitCachedInMemory("k", "v");
    slow.redis().blackhole();

    writer.cache().put("k", "w");

    String id = getStatus(slow).instance();
    String name = "dev.picket:type=Instance,namespace=" + namespace + ",id=";
    var bean =
        JMX.newMXBeanProxy(
            ManagementFactory.getPlatformMBeanServer(),
            new ObjectName(name + getStatus(writer).instance()),
            PicketManagerMXBean.class);
    assertThat(bean.getAcknowledgementWaitMillisByInstance().get(id)).isGreaterThan(1000);
    assertThat(bean.listInstances()).hasSize(2).anyMatch(line -> line.startsWith(id));
    assertThat(getStatus(slow).leased()).isFalse();
    waitUntil(() ->
        assertThat(registry.find("picket.acknowledgement.wait.for").tag("peer", id).meter())
            .isNotNull());
  }

  @Test
  void statusReportsOutageAndInDoubtKeysUntilRecovery() {
    Node node = startNode();
    node.putWithRetry("k", "v");
    node.cql().cut();
    assertThatThrownBy(() -> node.cache().put("k", "w")).isInstanceOf(CacheException.class);

    waitUntil(() -> assertThat(getStatus(node).scyllaProblem()).isNotNull());
    assertThat(getStatus(node).isHealthy()).isFalse();
    assertThat(getStatus(node).details()).containsEntry("redis", "up").containsEntry("doubts", "1");
    assertThat(node.cache().inspect("k").state()).isEqualTo(State.IN_DOUBT);
    assertThat(node.cache().inspect("other").state()).isEqualTo(State.UNREACHABLE);

    node.cql().heal();
    waitUntil(() -> assertThat(getStatus(node).doubts()).isZero());
    waitUntil(() -> assertThat(getStatus(node).isHealthy()).isTrue());
  }

  @Test
  void namespaceIsDroppedOnlyWhenUnusedAndCanBeReused() {
    // Uses a separate keyspace: listing caches scans it, and other tests fill the default one.
    overrides.setProperty("picket.scylla.keyspace", "picket_dropped");
    Node first = startNode();
    Node second = startNode();
    first.putWithRetry("k", "old");
    first.manager().createCache("other", new MutableConfiguration<>()).put(1, 1);
    assertThat(getManager(second).storedCaches()).containsExactly("c", "other");
    assertThatIllegalStateException().isThrownBy(getManager(second)::dropNamespace);
    assertThat(second.cache().get("k")).isEqualTo("old");
    first.manager().close();
    second.manager().close();

    try (ChildJvm admin =
        ChildJvm.of(Admin.class)
            .properties(Servers.shared().withRedis(redis).settings("overridden"))
            .properties(overrides)
            .arguments("drop", namespace)
            .start()) {
      assertThat(admin.awaitExit(Duration.ofSeconds(70))).as(admin::log).isZero();
    }

    for (Object key : (List<?>) redis.execute("KEYS", "*")) {
      assertThat((Long) redis.execute("TTL", (String) key)).as("" + key).isNotEqualTo(-1);
    }
    Node later = startNode();
    assertThat(later.cache().get("k")).isNull();
    later.putWithRetry("k", "new");
    assertThat(startNode().cache().get("k")).isEqualTo("new");
  }
}
