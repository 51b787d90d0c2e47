package dev.picket.internal.store;

import dev.picket.internal.memory.MemoryEntry;
import dev.picket.internal.metadata.EntryMetadata;
import dev.picket.internal.metadata.TagStore;
import dev.picket.internal.metadata.TagStore.Validity;
import dev.picket.internal.metadata.TagVersion;
import dev.picket.internal.util.Lists;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes entries with an outdated tag absent, for both stores. An entry is read before its tags: a
 * version that is current then was also current when the entry was read.
 */
public record TagValidator(TagStore tags) {
  private static final int MAX_REREADS = 8;

  /**
   * Replaces each of {@code results} whose entry has an outdated tag with a miss.
   *
   * @param reader reads some of {@code keys} again, without validation
   */
  public List<ReadResult> filterReads(
      List<Key> keys, List<ReadResult> results, Function<List<Key>, List<ReadResult>> reader) {
    return filterReads(keys, results, reader, MAX_REREADS);
  }

  private List<ReadResult> filterReads(
      List<Key> keys,
      List<ReadResult> results,
      Function<List<Key>, List<ReadResult>> reader,
      int remainingRereads) {
    Function<TagVersion, Validity> validity = validateTags(results, ReadResult::entry);
    if (validity == null) {
      return results;
    }
    List<ReadResult> filtered = new ArrayList<>(results);
    List<Integer> outdated = new ArrayList<>(0);
    for (int i = 0; i < results.size(); i++) {
      switch (checkEntry(results.get(i).entry(), validity)) {
        case CURRENT -> {}
        case UNKNOWN -> filtered.set(i, new ReadResult(null, FillCondition.Unfenced.UNREACHABLE));
        case OUTDATED -> {
          filtered.set(i, new ReadResult(null, results.get(i).condition(), results.get(i).tier()));
          outdated.add(i);
        }
      }
    }
    if (outdated.isEmpty() || remainingRereads == 0) {
      return filtered;
    }
    // If the entry was replaced before its tag was invalidated, the key was never absent.
    List<ReadResult> rereads = reader.apply(Lists.map(outdated, keys::get));
    for (int j = 0; j < outdated.size(); j++) {
      int i = outdated.get(j);
      if (!getTags(rereads.get(j).entry()).equals(getTags(results.get(i).entry()))) {
        List<Key> key = List.of(keys.get(i));
        filtered.set(
            i, filterReads(key, List.of(rereads.get(j)), reader, remainingRereads - 1).getFirst());
      }
    }
    return filtered;
  }

  /**
   * Discards the entries with an outdated tag from the {@code states} that a write has read.
   *
   * @return false if a server is down, in which case the unverified entries are discarded too
   */
  public boolean filterStates(List<? extends KeyState> states) {
    Function<TagVersion, Validity> validity = validateTags(states, KeyState::getStoredEntry);
    boolean verified = true;
    for (int i = 0; validity != null && i < states.size(); i++) {
      KeyState state = states.get(i);
      Validity result = checkEntry(state.getStoredEntry(), validity);
      verified &= result != Validity.UNKNOWN;
      if (result != Validity.CURRENT) {
        state.current = null;
        state.undecodable = null;
        state.outdated = true;
      }
    }
    return verified;
  }

  /** Whether all {@code versions} are current at some instant during this call. */
  public boolean areCurrent(List<TagVersion> versions) {
    return versions.isEmpty()
        || versions.stream().map(tags.validate(versions)).allMatch(Validity.CURRENT::equals);
  }

  /** Validates the tags of all {@code items} in one batch. Returns null if none has a tag. */
  private <T> @Nullable Function<TagVersion, Validity> validateTags(
      List<? extends T> items, Function<T, @Nullable MemoryEntry> toEntry) {
    List<TagVersion> versions = null;
    for (int i = 0; i < items.size(); i++) {
      List<TagVersion> entryTags = getTags(toEntry.apply(items.get(i)));
      if (!entryTags.isEmpty()) {
        versions = versions == null ? new ArrayList<>() : versions;
        versions.addAll(entryTags);
      }
    }
    return versions == null ? null : tags.validate(versions);
  }

  private static Validity checkEntry(
      @Nullable MemoryEntry entry, Function<TagVersion, Validity> validity) {
    Validity worst =
        getTags(entry).stream()
            .map(validity)
            .max(Comparator.naturalOrder())
            .orElse(Validity.CURRENT);
    if (entry != null && worst == Validity.CURRENT) {
      EntryMetadata.of(entry).retainTagsUntil(entry.getHardDeadline());
    }
    return worst;
  }

  private static List<TagVersion> getTags(@Nullable MemoryEntry entry) {
    return EntryMetadata.of(entry).tags();
  }
}
