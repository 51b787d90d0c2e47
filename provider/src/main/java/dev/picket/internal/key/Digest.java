package dev.picket.internal.key;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;

/** The SHA-256 digest that identifies a key in rows, fences and revocations. */
public record Digest(long a, long b, long c, long d) {
  /** The number of distinct results of {@link #getBucket}. */
  public static final int BUCKETS = 1024;

  private static final int LENGTH = 32;

  /** The inverse of {@link #toBytes}. Throws IllegalArgumentException for any other length. */
  public static Digest of(byte[] bytes) {
    if (bytes.length != LENGTH) {
      throw new IllegalArgumentException("A digest has 32 bytes, not " + bytes.length);
    }
    var in = ByteBuffer.wrap(bytes);
    return new Digest(in.getLong(), in.getLong(), in.getLong(), in.getLong());
  }

  /** The inverse of {@link #toBase64}. Throws IllegalArgumentException for any other text. */
  public static Digest parse(String text) {
    return of(Base64.getUrlDecoder().decode(text));
  }

  static Digest sha256(byte[] content) {
    try {
      return of(MessageDigest.getInstance("SHA-256").digest(content));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("This JVM has no SHA-256 provider", e);
    }
  }

  public byte[] toBytes() {
    return ByteBuffer.allocate(LENGTH).putLong(a).putLong(b).putLong(c).putLong(d).array();
  }

  /** Returns Base64url without padding: 43 characters. */
  public String toBase64() {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(toBytes());
  }

  public int getBucket() {
    return (int) a & (BUCKETS - 1);
  }

  /** Independent of the bucket, so that the digests of one bucket spread over a hash table. */
  @Override
  public int hashCode() {
    return (int) b;
  }

  @Override
  public String toString() {
    return toBase64();
  }
}
