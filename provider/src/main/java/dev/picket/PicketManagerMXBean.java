package dev.picket;

import java.util.List;
import java.util.Map;

/** A shared instance's MBean, named {@code dev.picket:type=Instance,namespace=…,id=…}. */
public interface PicketManagerMXBean {
  boolean isHealthy();

  /** Returns "up", or the reason why the server is unavailable. */
  String getRedis();

  /** Returns "up", or the reason why the server is unavailable. With Redis alone, "unused". */
  String getScylla();

  boolean isLeased();

  int getKeysInDoubt();

  long getAcknowledgementWaitMillis();

  Map<String, Long> getAcknowledgementWaitMillisByInstance();

  /** See {@link PicketManager#instances}. */
  List<String> listInstances();

  /** See {@link PicketManager#storedCaches}. */
  List<String> listCaches();
}
