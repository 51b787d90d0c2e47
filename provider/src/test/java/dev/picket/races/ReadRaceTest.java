package dev.picket.races;

import static dev.picket.contract.support.AsyncCalls.runAsync;
import static dev.picket.contract.support.AsyncCalls.supplyAsync;
import static dev.picket.internal.cluster.Scripts.getSha1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.contract.support.BlockingPoint;
import dev.picket.internal.cluster.Script;
import dev.picket.testkit.Match;
import dev.picket.testkit.Recording;
import dev.picket.testkit.Trap;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.configuration.MutableConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Row reads and leases that race with other instances' writes. */
class ReadRaceTest extends AbstractRaceTest {
  @ParameterizedTest
  @ValueSource(strings = {"put", "remove", "clear"})
  void rowReadBeforeWriteIsNeitherCachedNorSharedWithLaterReader(String write) {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("k", "old value");
    writer.cache().put("other", "v");
    reader.awaitCachedInMemory("other", "v");
    Trap rowReply = reader.cql().hold(Match.reply("old value"));
    var earlyRead = supplyAsync(() -> reader.cache().get("k"));
    rowReply.awaitHit();

    switch (write) {
      case "put" -> writer.cache().put("k", "new");
      case "remove" -> writer.cache().remove("k");
      default -> writer.cache().clear();
    }
    var lateRead = supplyAsync(() -> reader.cache().get("k"));
    rowReply.release();

    earlyRead.join();
    assertThat(lateRead.join()).isNotEqualTo("old value");
    assertRemainsTrue(() -> assertThat(reader.cache().get("k")).isNotEqualTo("old value"));
  }

  @Test
  void withoutLeasesLaterReaderDoesNotShareEarlierFetch() {
    Node writer = startNode();
    Node reader = startNodeWithoutLeases();
    writer.putWithRetry("k", "old value");
    Trap rowReply = reader.cql().hold(Match.reply("old value"));
    var earlyRead = supplyAsync(() -> reader.cache().get("k"));
    rowReply.awaitHit();
    writer.cache().put("k", "new");
    var lateRead = supplyAsync(() -> reader.cache().get("k"));
    assertRemainsTrue(() -> assertThat(lateRead.getNow("waiting")).isNotEqualTo("old value"));
    rowReply.release();

    earlyRead.join();
    assertThat(lateRead.join()).isNotEqualTo("old value");
  }

  @Test
  void partitionedMemberDelaysWritersOnceAndServesNoStaleValue() {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("k", "old");
    reader.awaitCachedInMemory("k", "old");
    assertThat(reader.cache().get("other")).isNull();
    reader.redis().blackhole();

    writer.cache().put("k", "new");

    assertThat(reader.peekMemory("k")).isNull();
    assertPutAwaitsNoAcknowledgement(writer, "other");
    assertThat(reader.cache().get("k")).isEqualTo("new");
  }

  @Test
  void closedOrNonMemberInstanceDelaysNoWriter() {
    Node writer = startNode();
    Node member = startNode();
    Node nonMember = startNodeWithoutLeases();
    writer.putWithRetry("k", "v");
    member.awaitCachedInMemory("k", "v");
    assertThat(nonMember.cache().get("k")).isEqualTo("v");
    Trap acknowledgement = member.redis().holdAll(Match.request("applied"));
    try (Recording recording = writer.redis().startRecording()) {
      var put = runAsync(() -> writer.cache().put("k", "v"));
      waitUntil(
          () -> assertThat(recording.getRequests()).contains(getSha1(Script.FIND_PENDING_ACKS)));
      acknowledgement.awaitHit();
      acknowledgement.release();
      put.join();
    }
    member.awaitCachedInMemory("k", "v");
    assertThat(nonMember.cache().get("k")).isEqualTo("v");

    member.manager().close();
    nonMember.redis().blackhole();

    assertPutAwaitsNoAcknowledgement(writer, "k");
  }

  /** Asserts that {@code key} has another sharer, and that a put does not wait for it. */
  private static void assertPutAwaitsNoAcknowledgement(Node writer, String key) {
    try (Recording recording = writer.redis().startRecording()) {
      writer.cache().put(key, "v");
      assertThat(recording.getRequests())
          .contains(getSha1(Script.SEND_REVOCATIONS))
          .doesNotContain(getSha1(Script.FIND_PENDING_ACKS));
    }
  }

  @Test
  void leaseStartsBeforeItsHeartbeatIsSent() {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("k", "old");
    reader.awaitCachedInMemory("k", "old");
    Trap leaseReply = reader.redis().hold(Match.replyTo(getSha1(Script.HEARTBEAT)));
    leaseReply.awaitHit();
    writer.cache().put("k", "new");

    // The heartbeat task receives its delayed reply, but no revocation for the write.
    Trap revocation = reader.redis().holdAll(Match.anyRequest());
    leaseReply.release();

    assertRemainsTrue(() -> assertThat(reader.peekMemory("k")).isNull());
    revocation.release();
  }

  @Test
  void leaseGrantedDuringLookupDoesNotValidateIt() {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("other", "v");
    var untyped = new MutableConfiguration<Object, Object>();
    Cache<Object, Object> written = writer.manager().createCache("keys", untyped);
    Cache<Object, Object> read = reader.manager().createCache("keys", untyped);
    var key = new HashCodeHookKey("k");
    written.put(key, "old");
    reader.awaitCachedInMemory("other", "v");
    assertThat(read.get(key)).isEqualTo("old");
    reader.redis().cut();
    written.put(key, "new");
    // An inbox gap replaces the reader's memory tier, and does not invalidate the entries of the
    // previous tier.
    state.deleteKeys("inbox:");

    var lookupCount = new AtomicInteger();
    Runnable regainLease =
        () -> {
          if (lookupCount.incrementAndGet() == 1) {
            reader.redis().heal();
            reader.awaitCachedInMemory("other", "v");
          }
        };
    Object value = ScopedValue.where(HashCodeHookKey.HOOK, regainLease).call(() -> read.get(key));

    assertThat(value).isEqualTo("new");
    assertThat(lookupCount).hasPositiveValue();
  }

  @Test
  void nestedLoadIsStoredAlthoughCachedFenceHasExpired() {
    Node node = startNode();
    node.putWithRetry("other", "v");
    node.awaitCachedInMemory("other", "v");
    assertThat(node.cache().get("inner")).isNull();
    state.deleteKeys("fence:");

    node.cache().get("outer", _ -> node.cache().get("inner", _ -> "v"));

    assertThat(node.cache().get("inner")).isEqualTo("v");
  }

  @Test
  void iteratorOfClosedCacheServesNoStaleValue() {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("a", "old");
    writer.cache().put("b", "old");
    reader.awaitCachedInMemory("a", "old");
    var entries = reader.cache().iterator();
    reader.cache().close();
    entries.next();

    writer.cache().putAll(Map.of("a", "new", "b", "new"));

    assertThat(entries.next().getValue()).isEqualTo("new");
  }

  @Test
  void inboxGapClearsNearCache() {
    assertNoStaleReadAfterInboxGap(_ -> {});
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 5, 7})
  void corruptInboxEntryIsTreatedAsGap(int fieldCount) {
    var random = new Random(fieldCount);
    assertNoStaleReadAfterInboxGap(inboxKey -> {
      String epoch = state.getField("epoch");
      String digests = "!".repeat(random.nextBoolean() ? 43 : random.nextInt(100));
      // The lost entry was the reader's first revocation, and therefore had the ID 1-1.
      String[] entry = {
        inboxKey,
        "1-1",
        "epoch",
        epoch,
        "cache",
        "c",
        "digests",
        digests,
        "position",
        "1",
        "by",
        "",
        "previous",
        "0",
        "checksum",
        "1"
      };
      redis.execute("XADD", Arrays.copyOf(entry, 2 + 2 * fieldCount));
    });
  }

  private void assertNoStaleReadAfterInboxGap(Consumer<String> inboxRewriter) {
    Node writer = startNode();
    Node reader = startNode();
    writer.putWithRetry("other", "v");
    writer.cache().put("k", "old");
    reader.awaitCachedInMemory("other", "v");
    reader.awaitCachedInMemory("k", "old");
    reader.redis().cut();
    writer.cache().put("k", "new");
    String inboxKey = state.findKeys("inbox:").getFirst();
    state.deleteKeys("inbox:");
    inboxRewriter.accept(inboxKey);

    reader.redis().heal();

    reader.awaitCachedInMemory("other", "v");
    reader.assertReplaced("k", "old", "new");
  }

  @Test
  void recreatedFenceDoesNotValidateStaleCachedRow() {
    Node writer = startNode();
    Node nonMember = startNodeWithoutLeases();
    writer.putWithRetry("k", "old");
    assertThat(nonMember.cache().get("k")).isEqualTo("old");
    writer.cache().put("k", "new");

    state.deleteKeys("fence:");

    nonMember.assertReplaced("k", "old", "new");
  }

  /** A value that runs {@code hook} each time that it is serialized. */
  private static final class SerializationHookValue implements Serializable {
    private static final long serialVersionUID = 1;

    final transient Runnable hook;

    SerializationHookValue(Runnable hook) {
      this.hook = hook;
    }

    private void writeObject(ObjectOutputStream out) throws IOException {
      if (hook != null) {
        hook.run();
      }
      out.defaultWriteObject();
    }
  }

  @Test
  void readerDoesNotWaitForBlockedWriteOfSameInstance() {
    var byReference = new MutableConfiguration<String, Object>().setStoreByValue(false);
    Node first = startNode();
    first.putWithRetry("k", "ready");
    Cache<String, Object> writer = first.manager().createCache("objects", byReference);
    Cache<String, Object> other = startNode().manager().createCache("objects", byReference);
    // With a listener on another instance, the value is serialized again between the row write and
    // the unlock.
    CacheEntryCreatedListener<String, Object> listener = _ -> {};
    other.registerCacheEntryListener(
        new MutableCacheEntryListenerConfiguration<>(() -> listener, null, false, false));
    BlockingPoint blockingPoint = newBlockingPoint();
    var value =
        new SerializationHookValue(() -> {
          if (other.containsKey("k")) {
            blockingPoint.blockThenReturn(null);
          }
        });
    var put = runAsync(() -> writer.put("k", value));
    blockingPoint.awaitBlocked();

    assertThat(supplyAsync(() -> writer.containsKey("k")))
        .succeedsWithin(Duration.ofSeconds(10))
        .isEqualTo(true);
    blockingPoint.release();
    put.join();
    assertThat(writer.get("k")).isInstanceOf(SerializationHookValue.class);
  }
}
