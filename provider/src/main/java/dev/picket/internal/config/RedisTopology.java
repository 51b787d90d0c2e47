package dev.picket.internal.config;

/** The Redis deployment type, which determines what the addresses in the URL refer to. */
public enum RedisTopology {
  /** One address, of the server. */
  SINGLE,
  /** The addresses of the sentinels. */
  SENTINEL,
  /** The addresses of the seed nodes. */
  CLUSTER
}
