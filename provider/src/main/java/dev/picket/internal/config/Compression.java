package dev.picket.internal.config;

/** The values of a cache's {@code compression} setting. */
public enum Compression {
  NONE,
  LZ4
}
