package dev.picket.internal.read;

import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.store.Value;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.SingleFlight;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One key's load, which other callers on this instance may share. */
final class InFlightLoad extends SingleFlight<InFlightLoad.Outcome> {
  /** How a load ended. */
  sealed interface Outcome {}

  /**
   * The loader has returned.
   *
   * @param metadata null if the value must not be stored
   * @param sequenceNumber orders the start of the loader among the calls
   */
  record Loaded(@Nullable Value value, @Nullable EntryMetadata metadata, long sequenceNumber)
      implements Outcome {}

  record Failed(Throwable cause) implements Outcome {}

  /** The leader did not call the loader, so followers must read the key again. */
  record Abandoned() implements Outcome {}

  /** After this deadline the load counts as hung, and later callers do not join it. */
  final Deadline deadline;

  InFlightLoad(Map<?, ?> registry, Object key, long sequenceNumber, Duration timeout) {
    super(registry, key, sequenceNumber);
    deadline = Deadline.after(timeout);
  }
}
