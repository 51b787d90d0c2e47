package dev.picket.bench.service;

/** An {@link AutoCloseable} that throws no checked exception. */
interface Resource extends AutoCloseable {
  @Override
  void close();
}
