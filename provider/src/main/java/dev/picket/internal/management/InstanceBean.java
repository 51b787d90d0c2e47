package dev.picket.internal.management;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.picket.EntryReport;
import dev.picket.PicketManager;
import dev.picket.PicketManagerMXBean;
import dev.picket.Status;
import java.util.List;
import java.util.Map;

/** A shared instance's status, for JMX. */
record InstanceBean(PicketManager manager) implements PicketManagerMXBean {
  private Status.Shared getStatus() {
    return (Status.Shared) manager.status();
  }

  @Override
  public boolean isHealthy() {
    return getStatus().isHealthy();
  }

  @Override
  public String getRedis() {
    return requireNonNullElse(getStatus().redisProblem(), "up");
  }

  @Override
  public String getScylla() {
    Status.Shared status = getStatus();
    return status.rowTier() == EntryReport.Tier.SCYLLA
        ? requireNonNullElse(status.scyllaProblem(), "up")
        : "unused";
  }

  @Override
  public boolean isLeased() {
    return getStatus().leased();
  }

  @Override
  public int getKeysInDoubt() {
    return getStatus().doubts();
  }

  @Override
  public long getAcknowledgementWaitMillis() {
    return getStatus().waited().toMillis();
  }

  @Override
  public Map<String, Long> getAcknowledgementWaitMillisByInstance() {
    return getStatus().waitedFor().entrySet().stream()
        .collect(toMap(Map.Entry::getKey, wait -> wait.getValue().toMillis()));
  }

  @Override
  public List<String> listInstances() {
    return manager.instances();
  }

  @Override
  public List<String> listCaches() {
    return List.copyOf(manager.storedCaches());
  }
}
