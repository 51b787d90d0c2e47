package dev.picket.examples.harness;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.picket.examples.tenants.PriceTable;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * A price table in a memory-mapped file, so that two JVMs see each change at the same instant. A
 * price is its product's number plus its tenant's surcharge.
 */
final class MappedPriceTable implements PriceTable {
  private static final VarHandle LONGS =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

  /** A tenant's surcharge, followed by the surcharge of its last update that has returned. */
  private static final int TENANT_BYTES = 2 * Long.BYTES;

  private final ByteBuffer memory;
  private final AtomicLongArray loadCounts;

  MappedPriceTable(Path file, int tenantCount) throws IOException {
    try (var channel = FileChannel.open(file, READ, WRITE)) {
      memory = channel.map(FileChannel.MapMode.READ_WRITE, 0, (long) tenantCount * TENANT_BYTES);
    }
    loadCounts = new AtomicLongArray(tenantCount);
  }

  @Override
  public long getPrice(int tenant, int product) {
    loadCounts.incrementAndGet(tenant);
    return product + getSurcharge(tenant);
  }

  @Override
  public void raisePrices(int tenant, long cents) {
    LONGS.setVolatile(memory, tenant * TENANT_BYTES, getSurcharge(tenant) + cents);
  }

  /** Records that the service's update has returned, so that an older price is stale from now. */
  void recordUpdateEnd(int tenant) {
    LONGS.setVolatile(memory, tenant * TENANT_BYTES + Long.BYTES, getSurcharge(tenant));
  }

  /** Returns the lowest surcharge that a read which begins after this call may return. */
  long getMinSurcharge(int tenant) {
    return (long) LONGS.getVolatile(memory, tenant * TENANT_BYTES + Long.BYTES);
  }

  /** Returns and resets the number of prices of {@code tenant} that this JVM has loaded. */
  long takeLoadCount(int tenant) {
    return loadCounts.getAndSet(tenant, 0);
  }

  private long getSurcharge(int tenant) {
    return (long) LONGS.getVolatile(memory, tenant * TENANT_BYTES);
  }
}
