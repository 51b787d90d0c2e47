package dev.picket.internal.metadata;

import dev.picket.Invalidation;
import dev.picket.Mark;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The current version of each tag, for all caches of a manager. */
public interface TagStore extends AutoCloseable {
  /** The state of a {@link TagVersion}, from the best case to the worst. */
  enum Validity {
    CURRENT,
    /** A server is down. */
    UNKNOWN,
    /** The tag has been invalidated, or its version has been lost. */
    OUTDATED
  }

  /** Whether {@link TagVersion#isFresh} depends on the time that it is given. */
  boolean usesClock();

  /** Returns the object for a version that a row names, which may be outdated. */
  TagVersion resolveVersion(String tag, UUID id);

  /** Returns the state of each of {@code versions} at some instant during this call. */
  Function<TagVersion, Validity> validate(List<TagVersion> versions);

  /**
   * Returns the current versions of {@code tags}, and creates those that are missing.
   *
   * @param hardAt estimates the hard deadline of the entry that will have the tags
   * @return null in an outage, or while an invalidation of one of the tags is open
   */
  @Nullable List<TagVersion> findVersions(Set<String> tags, LongSupplier hardAt);

  /**
   * As {@link #findVersions}, for a write, which waits for locks and for recovery.
   *
   * @return null only if one of the tags is being invalidated
   * @throws dev.picket.CacheUnavailableException in an outage
   */
  @Nullable List<TagVersion> awaitVersions(Set<String> tags, LongSupplier hardAt);

  /** Whether no invalidation of {@code tag} is known to have begun since {@code mark}. */
  boolean isUnchanged(String tag, Mark mark);

  /** Removes the versions of {@code tags}. In an outage it throws, and they are removed later. */
  void invalidate(Set<String> tags);

  /** As {@link #invalidate}, now and at the close. In between, {@code tags} get no version. */
  Invalidation beginInvalidation(Set<String> tags);

  /** Runs the periodic maintenance. Only the manager's sweeper thread calls it. */
  void sweep();

  @Override
  void close();
}
