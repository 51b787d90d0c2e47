package dev.picket.internal.write;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.copy.ValueConverter;
import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.store.StoreWriter;
import dev.picket.internal.store.Transaction.Intent;
import dev.picket.internal.store.Value;
import dev.picket.internal.util.Unwrap;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.cache.processor.EntryProcessorException;
import javax.cache.processor.MutableEntry;
import org.jspecify.annotations.Nullable;

/** One run of an entry processor, whose calls on the entry reduce to one {@link Change}. */
public final class EntryProcessorOperation<K, V, T>
    implements Operation<@Nullable T>, MutableEntry<K, V> {
  private enum Effect {
    NONE,
    READ,
    LOADED,
    SET,
    REMOVED,
    /** The key had no entry, so the {@code CacheWriter} is not called. */
    CREATED_THEN_REMOVED
  }

  /** The result of a read-through, which is not stored while fills of the key are blocked. */
  public record Loaded(Value value, boolean storable) {}

  private final K key;
  private final Function<MutableEntry<K, V>, T> processor;
  private final Supplier<@Nullable Loaded> readThrough;
  private final StoreSpec spec;
  private final StoreWriter store;

  private @Nullable MemoryEntry entry;
  private @Nullable V value;
  private Effect effect = Effect.NONE;
  private Change loadChange = Change.Keep.UNTOUCHED;
  private boolean existsInSource;

  public EntryProcessorOperation(
      K key,
      Function<MutableEntry<K, V>, T> processor,
      Supplier<@Nullable Loaded> readThrough,
      StoreSpec spec,
      StoreWriter store) {
    this.key = key;
    this.processor = processor;
    this.readThrough = readThrough;
    this.spec = spec;
    this.store = store;
  }

  @Override
  public Intent intent() {
    return Intent.DECIDE;
  }

  @Override
  public Decision<@Nullable T> decide(@Nullable MemoryEntry current) {
    entry = current;
    existsInSource = current != null;
    try {
      T result = processor.apply(this);
      return new Decision<@Nullable T>(toChange(), Decision.Counting.COUNTED, result);
    } catch (EntryProcessorException | VirtualMachineError e) {
      throw e;
    } catch (Throwable e) {
      throw new EntryProcessorException(e);
    }
  }

  private Change toChange() {
    return switch (effect) {
      case NONE -> Change.Keep.UNTOUCHED;
      case READ -> Change.Keep.ACCESSED;
      case LOADED -> loadChange;
      case SET ->
          Operations.update(entry, store.createValue(spec.checkValue(requireNonNull(value))));
      case REMOVED -> Change.Remove.BY_CALLER;
      case CREATED_THEN_REMOVED -> Change.Remove.BY_SOURCE;
    };
  }

  @Override
  public K getKey() {
    return key;
  }

  @Override
  public boolean exists() {
    return effect == Effect.NONE ? entry != null : value != null;
  }

  @Override
  @SuppressWarnings("unchecked") // The cache and its loader have values of type V.
  public @Nullable V getValue() {
    if (effect != Effect.NONE) {
      return value;
    }
    if (entry != null) {
      value = (V) ValueConverter.toUserValue(entry.getStoredValue());
    } else if (readThrough.get() instanceof Loaded(Value loaded, boolean storable)) {
      value = (V) ValueConverter.toUserValue(loaded.storedValue());
      loadChange =
          storable ? new Change.Put(loaded, Change.Origin.SOURCE, EntryMetadata.NONE) : loadChange;
    }
    effect = entry == null && value != null ? Effect.LOADED : Effect.READ;
    existsInSource = value != null;
    return value;
  }

  @Override
  public void setValue(V newValue) {
    value = requireNonNull(newValue, "value");
    effect = Effect.SET;
  }

  @Override
  public void remove() {
    value = null;
    effect = effect == Effect.SET && !existsInSource ? Effect.CREATED_THEN_REMOVED : Effect.REMOVED;
    existsInSource |= effect == Effect.REMOVED;
  }

  @Override
  public <U> U unwrap(Class<U> type) {
    return Unwrap.as(type, this);
  }
}
