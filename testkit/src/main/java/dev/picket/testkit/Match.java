package dev.picket.testkit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Selects the traffic that a {@link FaultProxy} acts on. The proxy parses no protocol: its unit is
 * the result of one socket read, which for small messages is a whole request or reply, or several
 * that were sent together. Patterns do not match inside TLS or compressed frames.
 */
public final class Match {
  /** The maximum pattern length, and therefore the number of bytes retained from earlier reads. */
  static final int MAX_BYTES = 1024;

  /** The direction in which the pattern is searched for. */
  final Direction patternDirection;

  /** The direction in which the fault is applied. */
  final Direction faultDirection;

  /** The pattern's bytes, decoded as ISO 8859-1. */
  private final String pattern;

  private Match(Direction patternDirection, Direction faultDirection, byte[] pattern) {
    if (pattern.length > MAX_BYTES) {
      throw new IllegalArgumentException(
          "Pattern has %d bytes; the maximum is %d".formatted(pattern.length, MAX_BYTES));
    }
    this.patternDirection = patternDirection;
    this.faultDirection = faultDirection;
    this.pattern = new String(pattern, ISO_8859_1);
  }

  /** Matches the next request on any connection. */
  public static Match anyRequest() {
    return request("");
  }

  /** Matches the next reply on any connection. */
  public static Match anyReply() {
    return reply("");
  }

  /** Matches a request that contains {@code text} in UTF-8. */
  public static Match request(String text) {
    return request(text.getBytes(UTF_8));
  }

  /** Matches a request that contains {@code bytes}. */
  public static Match request(byte[] bytes) {
    return new Match(Direction.REQUEST, Direction.REQUEST, bytes);
  }

  /** Matches a reply that contains {@code text} in UTF-8. */
  public static Match reply(String text) {
    return reply(text.getBytes(UTF_8));
  }

  /** Matches a reply that contains {@code bytes}. */
  public static Match reply(byte[] bytes) {
    return new Match(Direction.REPLY, Direction.REPLY, bytes);
  }

  /** Matches the next reply on the connection that carried a request with {@code text} in UTF-8. */
  public static Match replyTo(String text) {
    return replyTo(text.getBytes(UTF_8));
  }

  /** Matches the next reply on the connection that carried a request with {@code bytes}. */
  public static Match replyTo(byte[] bytes) {
    return new Match(Direction.REQUEST, Direction.REPLY, bytes);
  }

  /**
   * Returns true if the pattern occurs in {@code window} and ends after its first {@code
   * forwardedLength} characters.
   */
  boolean matches(String window, int forwardedLength) {
    return window.indexOf(pattern, forwardedLength - pattern.length() + 1) >= 0;
  }

  @Override
  public String toString() {
    return "a " + patternDirection + " that contains \"" + pattern + "\"";
  }
}
