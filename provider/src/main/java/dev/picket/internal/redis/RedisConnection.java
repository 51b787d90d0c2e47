package dev.picket.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.picket.internal.util.Lists;
import dev.picket.internal.util.Throwables;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisAccessControlException;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/**
 * One connection to a primary, on which one thread at a time sends. A command that fails throws
 * {@link RedisException} and closes the socket; the next command reconnects.
 */
public final class RedisConnection implements AutoCloseable {
  /** The number of entries that one read returns at most from each stream. */
  public static final int MAX_STREAM_ENTRIES = 256;

  private static final Pattern SERVER_ID_FIELDS =
      Pattern.compile("^(?:run_id|master_replid):\\w+", Pattern.MULTILINE);

  private final PrimaryResolver resolver;
  private final String address;
  private final Consumer<RedisConnection> onClose;

  private volatile @Nullable AddressedConnection delegate;
  private volatile boolean closed;
  private EncodedArgument serverId = EncodedArgument.of("");
  private @Nullable Object streamGeneration;

  private String lastAddress = "";

  RedisConnection(PrimaryResolver resolver, String address, Consumer<RedisConnection> onClose) {
    this.address = address;
    this.onClose = onClose;
    this.resolver = resolver;
  }

  /**
   * Pipelines {@code calls}, and returns the step that reads their results in the same order. One
   * thread may run that step while another sends the next calls.
   */
  public <C, R> Supplier<List<R>> sendScripts(List<C> calls, ScriptCodec<C, R> codec) {
    AddressedConnection sentOn =
        execute(connection -> {
          calls.forEach(
              call -> connection.sendCommand(toArguments(codec.encodeCall(call, serverId))));
          connection.flushCommands();
          return connection;
        });
    return () -> executeOn(sentOn, _ -> Lists.map(calls, call -> readResult(sentOn, call, codec)));
  }

  private static CommandArguments toArguments(ScriptCodec.Command command) {
    var arguments = new CommandArguments(command.sendsSource() ? Command.EVAL : Command.EVALSHA);
    arguments.add(command.sendsSource() ? command.script().source() : command.script().sha1());
    arguments.add(command.keys().size());
    command.keys().forEach(arguments::add);
    command.arguments().forEach(arguments::add);
    return arguments;
  }

  private static <C, R> R readResult(
      AddressedConnection connection, C call, ScriptCodec<C, R> codec) {
    try {
      return codec.decodeReply(call, new ReplyReader(connection.getUnflushedObject()));
    } catch (JedisAccessControlException error) {
      // The login may have expired. This closes the connection, and the next one logs in again.
      throw error;
    } catch (JedisDataException error) {
      if (Throwables.getMessage(error).startsWith("READONLY")) {
        throw new JedisConnectionException(error.getMessage());
      }
      return codec.decodeError(new RedisException(error));
    }
  }

  /** An entry for a stream that already exists, which is trimmed to about {@code maxLength}. */
  public record StreamAppend(String stream, int maxLength, List<Object> fieldsAndValues) {}

  /**
   * Pipelines {@code appends}, ignoring their errors, and then returns the entries of each stream
   * that follow its ID in {@code reads}. The streams of one read must be in one slot. A single read
   * blocks for up to {@code timeout} until it has an entry; several do not block.
   *
   * @param generation the connection is reopened when this changes: the streams may have moved to
   *     another server while the former one still responds
   */
  public Map<String, List<StreamEntry>> appendAndRead(
      Object generation,
      List<StreamAppend> appends,
      List<Map<String, StreamEntry.Id>> reads,
      Duration timeout) {
    if (streamGeneration != null && !generation.equals(streamGeneration)) {
      abort();
    }
    streamGeneration = generation;
    return execute(connection -> {
      for (StreamAppend append : appends) {
        connection.sendCommand(
            new CommandArguments(Command.XADD)
                .addObjects(append.stream, "NOMKSTREAM", "MAXLEN", "~", append.maxLength, "*")
                .addObjects(append.fieldsAndValues));
      }
      for (Map<String, StreamEntry.Id> afterIds : reads) {
        var read = new CommandArguments(Command.XREAD).addObjects("COUNT", MAX_STREAM_ENTRIES);
        if (reads.size() == 1) {
          read.addObjects("BLOCK", Math.max(1, timeout.toMillis()));
        }
        read.add("STREAMS").addObjects(afterIds.keySet());
        afterIds.values().forEach(id -> read.add(id.major() + "-" + id.minor()));
        connection.sendCommand(read);
      }
      List<Object> replies = connection.getMany(appends.size() + reads.size());
      Map<String, List<StreamEntry>> entries = new HashMap<>();
      for (Object reply : replies.subList(appends.size(), replies.size())) {
        if (reply instanceof JedisDataException error) {
          throw error;
        }
        for (var streams = new ReplyReader(reply == null ? List.of() : reply);
            streams.hasNext(); ) {
          ReplyReader stream = streams.readArray();
          entries.put(stream.readString(), stream.readStreamEntries());
        }
      }
      return entries;
    });
  }

  /** Returns the string at {@code key}, or null. */
  public @Nullable String readString(String key) {
    return execute(connection -> connection.execute(Command.GET, key)) instanceof byte[] bytes
        ? new String(bytes, UTF_8)
        : null;
  }

  /** Returns the address of the server that sent the last reply. */
  public String getLastAddress() {
    return lastAddress;
  }

  /** Reads the server id again: it changes if the primary has meanwhile been a replica. */
  public void refreshServerId() {
    if (delegate != null) {
      serverId = execute(RedisConnection::readServerId);
    }
  }

  private static EncodedArgument readServerId(AddressedConnection connection) {
    String info;
    try {
      info = readInfo(connection, "server", "replication");
    } catch (JedisDataException e) {
      // Before Redis 7, INFO takes one section.
      UnsupportedServerException.checkServerInfo(readInfo(connection, "server"));
      throw e;
    }
    UnsupportedServerException.checkServerInfo(info);
    if (info.contains("_mode:sentinel")) {
      throw new JedisException(connection.address + " is a sentinel: use redis-sentinel://");
    }
    if (!info.contains("role:master")) {
      throw new JedisConnectionException(connection.address + " is a replica");
    }
    return EncodedArgument.of(
        SERVER_ID_FIELDS.matcher(info).results().map(MatchResult::group).collect(joining(" ")));
  }

  private static String readInfo(AddressedConnection connection, Object... sections) {
    return new String((byte[]) connection.execute(Command.INFO, sections), UTF_8);
  }

  private <T> T execute(Function<AddressedConnection, T> operation) {
    AddressedConnection connection = delegate;
    if (connection == null) {
      try {
        connection = connect();
      } catch (RuntimeException e) {
        abort();
        throw toRedisException(e);
      }
    }
    return executeOn(connection, operation);
  }

  /** A failure leaves {@code delegate} open if it has already replaced {@code connection}. */
  private <T> T executeOn(
      AddressedConnection connection, Function<AddressedConnection, T> operation) {
    try {
      return operation.apply(connection);
    } catch (RuntimeException e) {
      abort(connection);
      throw toRedisException(e);
    }
  }

  private static RedisException toRedisException(RuntimeException cause) {
    return new RedisException(
        cause instanceof JedisException failure
            ? failure
            : new JedisConnectionException("Invalid reply", cause));
  }

  private AddressedConnection connect() {
    try {
      AddressedConnection connection = closed ? null : resolver.connect(address);
      synchronized (this) {
        delegate = connection;
      }
      if (connection == null || closed) {
        throw new JedisException("The cache manager is closed");
      }
      serverId = readServerId(connection);
      lastAddress = connection.address.toString();
      return connection;
    } catch (JedisException e) {
      if (address.isEmpty()) {
        resolver.rotateSeedNodes();
      }
      throw e;
    }
  }

  void abortUnlessConnectedTo(HostAndPort primary) {
    if (delegate instanceof AddressedConnection connection && !primary.equals(connection.address)) {
      abort();
    }
  }

  /** Closes the socket, which fails a command that is blocked on it. Any thread may call this. */
  public void abort() {
    if (delegate instanceof AddressedConnection connection) {
      abort(connection);
    }
  }

  private void abort(AddressedConnection connection) {
    synchronized (this) {
      delegate = connection.equals(delegate) ? null : delegate;
    }
    connection.abort();
  }

  @Override
  public void close() {
    closed = true;
    abort();
    onClose.accept(this);
  }
}
