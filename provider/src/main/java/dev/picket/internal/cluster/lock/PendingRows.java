package dev.picket.internal.cluster.lock;

import dev.picket.internal.cluster.ScriptCall;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.row.EntryStore;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** The rows of one lock's targets that have yet to be stored in Redis. */
public final class PendingRows {
  private record Row(EntryStore.Mutation mutation, long ttlMillis) {}

  private final Map<Target, Row> rows = new LinkedHashMap<>();

  void add(Target target, EntryStore.Mutation mutation, long ttlMillis) {
    rows.put(target, new Row(mutation, ttlMillis));
  }

  public boolean isEmpty() {
    return rows.isEmpty();
  }

  public Set<Target> getTargets() {
    return rows.keySet();
  }

  public boolean hasOnlyDeletes() {
    return rows.values().stream().allMatch(row -> row.mutation instanceof EntryStore.Delete);
  }

  /** Adds each row's key and arguments to {@code call}, in the order of {@link #getTargets}. */
  public ScriptCall addTo(ScriptCall call) {
    rows.forEach((target, row) -> call.addRow(target, row.mutation, row.ttlMillis));
    return call;
  }
}
