package dev.picket.internal.cluster.lock;

import dev.picket.internal.cluster.Target;
import dev.picket.internal.row.EntryStore;
import dev.picket.internal.store.FillCondition;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The fence of each key in a call, or the reason why it has none.
 *
 * @param generation the directory generation in which this instance is now a sharer of those keys
 *     that have a fence, or {@link #UNREGISTERED}
 * @param rows the rows that were read with the fences; an empty value is a missing row
 */
public record FenceBatch(
    List<FillCondition> conditions,
    int generation,
    Map<Target, Optional<EntryStore.StoredRow>> rows) {
  public static final int UNREGISTERED = -1;

  public FenceBatch(List<FillCondition> conditions, int generation) {
    this(conditions, generation, Map.of());
  }

  static FenceBatch ofUnfenced(int keyCount, FillCondition.Unfenced reason) {
    return new FenceBatch(Collections.nCopies(keyCount, reason), UNREGISTERED);
  }
}
