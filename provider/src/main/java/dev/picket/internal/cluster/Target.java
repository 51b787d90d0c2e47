package dev.picket.internal.cluster;

import dev.picket.internal.key.Digest;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The scope of a lock, a fill block or an in-doubt record.
 *
 * @param digest one key, or null for the whole cache
 * @param partitionIndex limits the whole cache of an in-doubt record to one of several partitions;
 *     otherwise {@code UNLIMITED}
 */
public record Target(String cache, @Nullable Digest digest, int partitionIndex) {
  public static final int UNLIMITED = -1;

  private static final String WHOLE_CACHE = "*";
  public static final int DIGEST_LENGTH = 43;

  public Target(String cache, @Nullable Digest digest) {
    this(cache, digest, UNLIMITED);
  }

  /** Returns the keys of {@code cache} in one of {@code partitionCount} partitions. */
  public static Target ofCacheIn(String cache, int partitionIndex, int partitionCount) {
    return new Target(cache, null, partitionCount == 1 ? UNLIMITED : partitionIndex);
  }

  public static Target ofCache(String cache) {
    return new Target(cache, null);
  }

  /** The inverse of {@link #getId}. Throws {@link IllegalArgumentException} for any other text. */
  public static Target parse(String id) {
    if (!id.startsWith(WHOLE_CACHE) && id.length() < DIGEST_LENGTH) {
      throw new IllegalArgumentException("Target ID has only %d characters".formatted(id.length()));
    }
    return id.startsWith(WHOLE_CACHE)
        ? ofCache(id.substring(1))
        : new Target(id.substring(DIGEST_LENGTH), Digest.parse(id.substring(0, DIGEST_LENGTH)));
  }

  /** Parses concatenated digest prefixes, or throws {@link IllegalArgumentException}. */
  public static List<Target> parseAll(String cache, String digestPrefixes) {
    if (digestPrefixes.equals(WHOLE_CACHE)) {
      return List.of(ofCache(cache));
    }
    if (digestPrefixes.isEmpty() || digestPrefixes.length() % DIGEST_LENGTH != 0) {
      throw new IllegalArgumentException("Digest list has length " + digestPrefixes.length());
    }
    List<Target> targets = new ArrayList<>(digestPrefixes.length() / DIGEST_LENGTH);
    for (int offset = 0; offset < digestPrefixes.length(); offset += DIGEST_LENGTH) {
      targets.add(
          new Target(
              cache, Digest.parse(digestPrefixes.substring(offset, offset + DIGEST_LENGTH))));
    }
    return targets;
  }

  /** Returns the digests of the targets that are keys. */
  public static List<Digest> getDigests(List<Target> targets) {
    return targets.stream().map(Target::digest).filter(Objects::nonNull).toList();
  }

  /** Returns the target's name in Redis and in in-doubt records. */
  public String getId() {
    return getDigestPrefix() + cache;
  }

  public String getDigestPrefix() {
    return digest == null ? WHOLE_CACHE : digest.toBase64();
  }
}
