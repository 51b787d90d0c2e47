package dev.picket.bench.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import redis.clients.jedis.Connection;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol.Command;

/**
 * The stream from which a {@link MinimalProtocolCache} receives revocations and acknowledgements.
 * An entry's first field has a write ID. A revocation's second maps its sender to the key.
 */
final class RevocationInbox implements AutoCloseable {
  private static final int ACK_ELEMENT_COUNT = 2;

  private final Map<String, Semaphore> acksByWriteId = new ConcurrentHashMap<>();
  private final AtomicLong lastWriteId = new AtomicLong();
  private volatile boolean closed;

  /** Starts the thread that passes each revoked key to {@code onRevocation}. */
  void start(HostAndPort redis, String prefix, String instanceId, Consumer<String> onRevocation) {
    Thread.ofPlatform()
        .daemon()
        .start(() -> {
          try (var connection = new Connection(redis)) {
            receiveEntries(connection, prefix, instanceId, onRevocation);
          }
        });
  }

  /** {@code sender} takes a write ID, and returns the number of revocations that it has sent. */
  void sendAndAwaitAcks(ToIntFunction<String> sender) {
    String writeId = Long.toString(lastWriteId.incrementAndGet());
    var acks = new Semaphore(0);
    acksByWriteId.put(writeId, acks);
    acks.acquireUninterruptibly(sender.applyAsInt(writeId));
    acksByWriteId.remove(writeId);
  }

  private void receiveEntries(
      Connection connection, String prefix, String instanceId, Consumer<String> onRevocation) {
    String lastEntryId = "0";
    int sentAckCount = 0;
    while (!closed) {
      connection.sendCommand(
          Command.XREAD, "BLOCK", "250", "STREAMS", prefix + instanceId, lastEntryId);
      Object reply = connection.getMany(sentAckCount + 1).getLast();
      sentAckCount = 0;
      for (Object entry : reply == null ? List.of() : getList(getList(reply, 0), 1)) {
        lastEntryId = getString(entry, 0);
        List<?> fields = getList(entry, 1);
        String writeId = getString(fields, 1);
        if (fields.size() == ACK_ELEMENT_COUNT) {
          requireNonNull(acksByWriteId.get(writeId)).release();
        } else {
          onRevocation.accept(getString(fields, 3));
          String senderInbox = prefix + getString(fields, 2);
          connection.sendCommand(
              Command.XADD, senderInbox, "MAXLEN", "~", "4096", "*", "ack", writeId);
          sentAckCount++;
        }
      }
    }
  }

  private static List<?> getList(Object array, int index) {
    return (List<?>) ((List<?>) array).get(index);
  }

  private static String getString(Object array, int index) {
    return new String((byte[]) ((List<?>) array).get(index), UTF_8);
  }

  @Override
  public void close() {
    closed = true;
  }
}
