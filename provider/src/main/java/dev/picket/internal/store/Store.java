package dev.picket.internal.store;

/** One cache's storage. An outage makes a write throw, and a read return a miss. */
public interface Store
    extends StoreReader, StoreWriter, FillCoordinator, ExpiringStore, AutoCloseable {
  /** Frees this instance's resources. Shared entries remain. */
  @Override
  void close();
}
