package dev.picket.bench.client;

import static java.util.Objects.requireNonNull;

import dev.picket.testkit.Servers;

/** The system properties that pass server addresses and the namespace to a worker JVM. */
public enum WorkerEnvironment {
  REDIS,
  CQL,
  DATACENTER,
  HAZELCAST,
  NAMESPACE,
  /** Only in {@link Endpoints}. */
  PARTITIONS;

  public String getPropertyName() {
    return "bench." + name();
  }

  public String get() {
    return requireNonNull(System.getProperty(getPropertyName()), getPropertyName() + " is not set");
  }

  public static Servers getServers() {
    return new Servers(REDIS.get(), CQL.get(), DATACENTER.get());
  }
}
