package dev.picket.internal.row;

import dev.picket.internal.key.Digest;
import java.util.List;
import java.util.function.Function;

/**
 * Rows whose mutations carry tokens. The highest token wins, so a delayed mutation has no effect.
 */
public interface TokenEntryStore extends EntryStore {
  /** The version of a row that was written with {@code token}. */
  record RowVersion(Digest digest, long token) {}

  /**
   * Applies a mutation for each item, sending each as soon as {@code toMutation} has created it. If
   * this method throws, any of them may still be applied later.
   */
  <T> void writeRows(String cache, List<T> items, Function<T, Mutation> toMutation, long token);

  /** Whether each row equals the result of its mutation: false if a higher token superseded one. */
  boolean areApplied(String cache, List<Mutation> mutations);

  /** Returns the current version of each of these rows that exists. */
  List<RowVersion> readVersions(String cache, List<Digest> digests);

  /** Deletes exactly {@code versions}. This needs no new token, and preserves later versions. */
  void deleteVersions(String cache, List<RowVersion> versions);

  /** Deletes every row of {@code cache} that was written with {@code token} or a lower one. */
  void clearCache(String cache, long token);
}
