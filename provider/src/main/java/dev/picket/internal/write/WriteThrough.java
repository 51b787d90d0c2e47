package dev.picket.internal.write;

import dev.picket.internal.copy.ValueConverter;
import dev.picket.internal.store.ReentrancyContext;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.store.Value;
import dev.picket.internal.util.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.cache.Cache;
import javax.cache.integration.CacheWriter;
import javax.cache.integration.CacheWriterException;
import org.jspecify.annotations.Nullable;

/** Calls a cache's {@link CacheWriter}, and cancels the writes for which it fails. */
record WriteThrough(CacheWriter<Object, Object> writer, StoreSpec spec, Store store) {
  /** Selects {@code write} and {@code delete}, or {@code writeAll} and {@code deleteAll}. */
  enum Form {
    SINGLE,
    BULK
  }

  /** Writes a batch of only puts or only removals, and returns the writer's failure or null. */
  @Nullable CacheWriterException apply(List<PendingOperation> batch, Form form) {
    return switch (batch.getFirst().getChange()) {
      case Change.Put put when put.origin() == Change.Origin.CALLER ->
          this.<Cache.Entry<?, ?>>callWriter(
              batch,
              this::copyEntry,
              form == Form.BULK ? writer::writeAll : items -> writer.write(items.getFirst()));
      case Change.Remove.BY_CALLER ->
          callWriter(
              batch,
              this::copyKey,
              form == Form.BULK ? writer::deleteAll : items -> writer.delete(items.getFirst()));
      default -> null;
    };
  }

  private Object copyKey(PendingOperation pending) {
    return spec.copyKey(pending.key.getUserKey());
  }

  private Cache.Entry<?, ?> copyEntry(PendingOperation pending) {
    Value value = ((Change.Put) pending.getChange()).value();
    return new CacheEntry<>(copyKey(pending), ValueConverter.toUserValue(value.storedValue()));
  }

  private <T> @Nullable CacheWriterException callWriter(
      List<PendingOperation> batch, Function<PendingOperation, T> toItem, Consumer<List<T>> call) {
    List<T> items = Lists.map(batch, toItem);
    List<T> unwritten = new ArrayList<>(items);
    try {
      ReentrancyContext.enter(store, Lists.map(batch, pending -> pending.key))
          .run(() -> call.accept(unwritten));
      return null;
    } catch (Exception e) {
      // A bulk writer removes the items that it has written from its argument.
      for (int i = 0; i < items.size(); i++) {
        if (unwritten.contains(items.get(i))) {
          batch.get(i).write = null;
        }
      }
      return e instanceof CacheWriterException failure ? failure : new CacheWriterException(e);
    }
  }
}
