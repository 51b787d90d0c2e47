package dev.picket.internal.metadata;

import dev.picket.internal.memory.MemoryEntry;
import java.util.List;

/** An entry that can have its own TTLs, or tags. */
public class EntryWithMetadata extends MemoryEntry {
  private final EntryMetadata metadata;

  public EntryWithMetadata(
      Object storedValue, int weight, long softAt, long hardAt, EntryMetadata metadata) {
    super(storedValue, weight, softAt, hardAt);
    this.metadata = metadata;
  }

  public final EntryMetadata getMetadata() {
    return metadata;
  }

  /** Whether memory alone shows that every tag is current at {@code now}. */
  @SuppressWarnings("ReferenceEquality") // Avoids two memory loads if metadata is NONE.
  public final boolean hasFreshTags(long now) {
    if (metadata == EntryMetadata.NONE) {
      return true;
    }
    List<TagVersion> tags = metadata.tags();
    for (int i = 0; i < tags.size(); i++) {
      if (!tags.get(i).isFresh(now, getHardDeadline())) {
        return false;
      }
    }
    return true;
  }
}
