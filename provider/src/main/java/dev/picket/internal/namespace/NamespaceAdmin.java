package dev.picket.internal.namespace;

import dev.picket.internal.cluster.Partitioned;
import dev.picket.internal.cluster.lock.LockService;
import dev.picket.internal.key.Digest;
import dev.picket.internal.util.Lists;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** The operator's commands for a namespace. */
public final class NamespaceAdmin {
  private final String name;
  private final String instanceId;
  private final RowStorage storage;
  private final Partitioned<LockService> locks;
  private final Executor executor;
  private final Runnable onDropped;

  NamespaceAdmin(
      String name,
      String instanceId,
      RowStorage storage,
      Partitioned<LockService> locks,
      Executor executor,
      Runnable onDropped) {
    this.name = name;
    this.instanceId = instanceId;
    this.storage = storage;
    this.locks = locks;
    this.executor = executor;
    this.onDropped = onDropped;
  }

  public List<String> listInstances() {
    return storage.listInstances();
  }

  public List<String> listOtherInstances() {
    return Lists.filter(listInstances(), other -> !other.startsWith(instanceId));
  }

  /** Measures the other instances for {@code duration}, and returns them in the order of names. */
  public List<InstanceReport> measureOtherInstances(Duration duration) {
    Map<String, InstanceReport> reports = new TreeMap<>();
    new InstanceProbe(locks.map(LockService::partition), executor)
        .measureInstances(duration)
        .forEach(report -> reports.put(report.name(), report));
    if (storage.getScyllaProblem() == null) {
      for (String other : listInstances()) {
        reports.putIfAbsent(
            other,
            new InstanceReport(
                other, InstanceReport.State.DISCONNECTED, null, null, null, null, 0, 0));
      }
    }
    reports.keySet().removeIf(other -> other.startsWith(instanceId));
    return List.copyOf(reports.values());
  }

  public SortedSet<String> listCaches() {
    return storage.listCaches();
  }

  /** Whether {@code cache} has a row, even one whose key cannot be decoded here. */
  public boolean hasRows(String cache) {
    return locks.all().stream()
        .anyMatch(each -> storage.getRows(each.partition()).scanKeys(cache).hasNext());
  }

  public boolean hasRow(String cache, Digest digest) {
    return storage
            .getRows(locks.get(digest).partition())
            .readRows(cache, List.of(digest))
            .getFirst()
        != null;
  }

  /** Throws {@link IllegalStateException} if another instance is listed. */
  public void checkUnused() {
    List<String> otherInstances = listOtherInstances();
    if (!otherInstances.isEmpty()) {
      throw new IllegalStateException(
          "Namespace '%s' is in use by %s. An instance that died is listed for up to a minute"
              .formatted(name, otherInstances));
    }
  }

  /**
   * Clears every cache under its lock, so an instance that joins concurrently stays coherent.
   *
   * @param onClearing receives each cache's name before it is cleared
   */
  public void dropNamespace(Consumer<String> onClearing) {
    checkUnused();
    storage.dropNamespace(() -> {
      for (String cache : listCaches()) {
        onClearing.accept(cache);
        locks.all().forEach(partition -> partition.clearCache(cache));
      }
    });
    onDropped.run();
  }
}
