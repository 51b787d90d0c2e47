package dev.picket.bench.service;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.picket.bench.workload.Callbacks;
import dev.picket.bench.workload.KeyKind;
import dev.picket.bench.workload.Order;
import dev.picket.bench.workload.ValueKind;
import dev.picket.testkit.support.UncheckedIo;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The service's system of record: a load count, followed by a version for each key. They are in a
 * memory-mapped file, because Hazelcast runs the loader in its member's JVM.
 */
record VersionedSource(String file, int keyCount) implements Callbacks.SingleKeyLoader {
  private static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle();
  private static final long LOAD_COUNT_OFFSET = 0;
  private static final Map<String, MemorySegment> MAPPINGS = new ConcurrentHashMap<>();

  static VersionedSource createTemporary(int keyCount) {
    Path file = UncheckedIo.get(() -> Files.createTempFile("versions", ".bin"));
    file.toFile().deleteOnExit();
    return new VersionedSource(file.toString(), keyCount);
  }

  /** Returns a small object whose {@code id} is the current version of {@code key}. */
  @Override
  public Order load(Object key) {
    int index = KeyKind.parseIndex((String) key);
    var order = (Order) ValueKind.SMALL.createValue(index);
    order.id = (long) LONG.getVolatile(getMapping(), getVersionOffset(index));
    increment(LOAD_COUNT_OFFSET);
    return order;
  }

  /** Returns the new version. */
  long incrementVersion(int index) {
    return increment(getVersionOffset(index));
  }

  long getLoadCount() {
    return (long) LONG.getVolatile(getMapping(), LOAD_COUNT_OFFSET);
  }

  private long increment(long offset) {
    return (long) LONG.getAndAdd(getMapping(), offset, 1L) + 1;
  }

  private static long getVersionOffset(int index) {
    return (index + 1L) * Long.BYTES;
  }

  private MemorySegment getMapping() {
    return MAPPINGS.computeIfAbsent(file, _ -> UncheckedIo.get(this::mapFile));
  }

  private MemorySegment mapFile() throws IOException {
    try (var channel = FileChannel.open(Path.of(file), READ, WRITE)) {
      return channel.map(
          FileChannel.MapMode.READ_WRITE, 0, getVersionOffset(keyCount), Arena.global());
    }
  }
}
