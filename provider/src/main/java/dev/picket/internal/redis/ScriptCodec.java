package dev.picket.internal.redis;

import java.util.List;

/** Converts calls ({@code C}) to script commands, and replies to results ({@code R}). */
public interface ScriptCodec<C, R> {
  /**
   * A script with its complete {@code KEYS} and {@code ARGV}. It is sent as its digest or whole.
   */
  record Command(
      LuaScript script,
      boolean sendsSource,
      List<EncodedArgument> keys,
      List<EncodedArgument> arguments) {}

  /**
   * Called each time {@code call} is sent.
   *
   * @param serverId identifies the server process and the replication history that it will reach
   */
  Command encodeCall(C call, EncodedArgument serverId);

  /** Called in the order in which the calls were sent. An exception aborts the connection. */
  R decodeReply(C call, ReplyReader reply);

  /** Converts an error reply that concerns only one call, such as {@code OOM}. */
  R decodeError(RedisException error);
}
