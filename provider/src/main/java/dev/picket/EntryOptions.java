package dev.picket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One entry's own TTLs and its tags. Instances are immutable, so one can be shared by many calls.
 *
 * <pre>{@code
 * EntryOptions.defaults().withHardTtl(Duration.ofMinutes(5)).withTags("tenant:7")
 * }</pre>
 */
public final class EntryOptions {
  /** The maximum number of distinct tags of one entry. */
  public static final int MAX_TAG_COUNT = 32;

  /** The maximum {@linkplain String#length length} of a tag. */
  public static final int MAX_TAG_LENGTH = 256;

  private static final EntryOptions DEFAULTS = new EntryOptions(null, null, Set.of());

  private final @Nullable Duration softTtl;
  private final @Nullable Duration hardTtl;
  private final Set<String> tags;

  private EntryOptions(@Nullable Duration softTtl, @Nullable Duration hardTtl, Set<String> tags) {
    this.softTtl = softTtl;
    this.hardTtl = hardTtl;
    this.tags = tags;
  }

  /** Returns the options of an entry that has the cache's TTLs and no tags. */
  public static EntryOptions defaults() {
    return DEFAULTS;
  }

  /**
   * Returns a copy whose entry is never served later than {@code ttl} after the call that stores it
   * began, or after its loader returned. This replaces the cache's expiry policy and {@code
   * hard-ttl} for the entry, and no read moves the deadline. If {@code ttl} is zero or negative,
   * the entry has already expired.
   */
  public EntryOptions withHardTtl(Duration ttl) {
    return new EntryOptions(softTtl, requireNonNull(ttl, "ttl"), tags);
  }

  /**
   * Returns a copy whose entry is refreshed after {@code ttl}, as with the setting {@code
   * soft-ttl}. It has no effect unless it is shorter than the entry's hard TTL.
   */
  public EntryOptions withSoftTtl(Duration ttl) {
    return new EntryOptions(requireNonNull(ttl, "ttl"), hardTtl, tags);
  }

  /** As {@link #withTags(Collection)}. */
  public EntryOptions withTags(String... tags) {
    return withTags(Arrays.asList(tags));
  }

  /**
   * Returns a copy with {@code tags} in place of the current ones. See {@link
   * PicketManager#invalidateTag}.
   *
   * @throws IllegalArgumentException if there are more than {@link #MAX_TAG_COUNT} distinct tags,
   *     or one is not {@linkplain #isValidTag valid}
   */
  public EntryOptions withTags(Collection<String> tags) {
    Set<String> distinct = new LinkedHashSet<>();
    for (String tag : tags) {
      if (!isValidTag(tag)) {
        throw new IllegalArgumentException(
            "A tag must be well-formed text of 1 to %d characters, but got one of length %d"
                .formatted(MAX_TAG_LENGTH, tag.length()));
      }
      if (distinct.add(tag) && distinct.size() > MAX_TAG_COUNT) {
        throw new IllegalArgumentException(
            "An entry can have at most %d distinct tags, but got %d tags"
                .formatted(MAX_TAG_COUNT, tags.size()));
      }
    }
    return new EntryOptions(softTtl, hardTtl, Collections.unmodifiableSet(distinct));
  }

  /** Whether {@code tag} has 1 to {@link #MAX_TAG_LENGTH} characters, and no unpaired surrogate. */
  public static boolean isValidTag(String tag) {
    int length = requireNonNull(tag, "tag").length();
    if (length == 0 || length > MAX_TAG_LENGTH) {
      return false;
    }
    for (int i = 0; i < length; i++) {
      // Rows hold tags as UTF-8, which encodes all unpaired surrogates identically.
      if (Character.isSurrogate(tag.charAt(i))) {
        return UTF_8.newEncoder().canEncode(tag);
      }
    }
    return true;
  }

  /** Returns the entry's own soft TTL, if it has one. */
  public Optional<Duration> softTtl() {
    return Optional.ofNullable(softTtl);
  }

  /** Returns the entry's own hard TTL, if it has one. */
  public Optional<Duration> hardTtl() {
    return Optional.ofNullable(hardTtl);
  }

  /** Returns the tags, as an unmodifiable set. */
  public Set<String> tags() {
    return tags;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof EntryOptions options
            && Objects.equals(softTtl, options.softTtl)
            && Objects.equals(hardTtl, options.hardTtl)
            && tags.equals(options.tags));
  }

  @Override
  public int hashCode() {
    return Objects.hash(softTtl, hardTtl, tags);
  }

  @Override
  public String toString() {
    return "EntryOptions[softTtl=%s, hardTtl=%s, tags=%s]".formatted(softTtl, hardTtl, tags);
  }
}
