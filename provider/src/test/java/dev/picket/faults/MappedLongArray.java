package dev.picket.faults;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * An array of longs in a sparse memory-mapped file, which processes share and which survives {@code
 * kill -9}.
 */
final class MappedLongArray {
  private static final VarHandle LONG_HANDLE = JAVA_LONG.varHandle();

  private final MemorySegment memory;

  MappedLongArray(Path file, long count) {
    try (var channel = FileChannel.open(file, CREATE, READ, WRITE)) {
      memory = channel.map(FileChannel.MapMode.READ_WRITE, 0, count * Long.BYTES, Arena.ofAuto());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  long get(long index) {
    return (long) LONG_HANDLE.getVolatile(memory, index * Long.BYTES);
  }

  void set(long index, long value) {
    LONG_HANDLE.setVolatile(memory, index * Long.BYTES, value);
  }

  long increment(long index) {
    return (long) LONG_HANDLE.getAndAdd(memory, index * Long.BYTES, 1L) + 1;
  }
}
