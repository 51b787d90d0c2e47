package dev.picket.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import redis.clients.jedis.args.Rawable;

/** A key or an argument in encoded form. Unlike Jedis's {@code Rawable}s, it does not copy. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and the bytes never change.
public record EncodedArgument(byte[] getRaw) implements Rawable {
  /** Wraps a {@code byte[]}, and encodes any other {@code content} as its string in UTF-8. */
  public static EncodedArgument of(Object content) {
    return switch (content) {
      case EncodedArgument encoded -> encoded;
      case byte[] bytes -> new EncodedArgument(bytes);
      default -> new EncodedArgument(content.toString().getBytes(UTF_8));
    };
  }
}
