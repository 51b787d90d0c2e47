package dev.picket.internal.serial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.picket.internal.codec.CodecFixtures;
import dev.picket.internal.codec.RandomGraph;
import dev.picket.internal.codec.StoredSamples;
import dev.picket.internal.copy.ValueConverter;
import dev.picket.internal.key.SampleKeys;
import dev.picket.internal.store.Codecs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Malformed values that have a valid checksum. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MalformedInputTest {
  private static final long ALLOCATION_BOUND = 16 << 20;

  private final Codecs codecs = CodecFixtures.createCodecs();
  private final ValueConverter values = codecs.getValueConverter();

  /** Serializes without the checks of {@link ValueConverter#encode}. */
  private static byte[] encodeUnchecked(Object value) throws IOException {
    var buffer = new ByteArrayOutputStream();
    new JavaSerialization(new ClassResolver(CodecFixtures.LOADER, new ClassFilter("")))
        .encode(value, buffer);
    return buffer.toByteArray();
  }

  private Object decode(byte[] payload) throws UndecodableException {
    var crc = new CRC32C();
    crc.update(payload);
    return CodecFixtures.decode(
        values,
        ByteBuffer.allocate(4 + payload.length).putInt((int) crc.getValue()).put(payload).array());
  }

  private void assertRejected(Object value, String reason) throws IOException {
    byte[] payload = encodeUnchecked(value);
    assertThatThrownBy(() -> decode(payload))
        .isInstanceOf(UndecodableException.class)
        .hasMessageContaining(reason);
    assertThatThrownBy(() -> values.encode(value))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void rejectsNestedSetsWithExponentialHashCost() throws Exception {
    Set<Object> root = new HashSet<>();
    Set<Object> left = root;
    Set<Object> right = new HashSet<>();
    for (int i = 0; i < 100; i++) {
      Set<Object> nextLeft = new HashSet<>(Set.of("differs"));
      Set<Object> nextRight = new HashSet<>();
      Collections.addAll(left, nextLeft, nextRight);
      Collections.addAll(right, nextLeft, nextRight);
      left = nextLeft;
      right = nextRight;
    }
    assertRejected(root, "hashing its shared references");
  }

  @Test
  void rejectsBackReferencesWithExponentialHashCost() throws Exception {
    var outer = new ArrayList<Object>();
    Set<Object> set = new HashSet<>(Set.of(outer));
    Object inner = "leaf";
    for (int i = 0; i < 5; i++) {
      inner = new RandomGraph.Pair(i, "", new ArrayList<>(Collections.nCopies(1000, inner)));
    }
    outer.add(inner);
    assertRejected(set, "hashing its shared references");
  }

  @Test
  void rejectsCycleWithHighHashCost() throws Exception {
    var cycle = new ArrayList<Object>();
    Set<Object> set = new HashSet<>(Set.of(cycle));
    cycle.addAll(Collections.nCopies(1000, new ArrayList<>(Collections.nCopies(1000, 1))));
    cycle.add(cycle);
    assertRejected(set, "hashing its shared references");
  }

  @Test
  void rejectsListLengthLargerThanInput() throws Exception {
    assertRejected(Collections.nCopies(Integer.MAX_VALUE, "x"), "too large for an input");
  }

  @Test
  void rejectsArrayLengthLargerThanInput() throws Exception {
    for (Object empty : List.of(new long[0], new Object[0])) {
      byte[] payload = encodeUnchecked(empty);
      ByteBuffer.wrap(payload).putInt(payload.length - 4, 100_000_000);
      assertThatThrownBy(() -> decode(payload)).hasMessageContaining("too large for an input");
    }
  }

  @Test
  void acceptsSharedReferencesAndSparseTables() throws Exception {
    Map<Integer, Integer> shared = new HashMap<>();
    IntStream.range(0, 100).forEach(i -> shared.put(i, i));
    List<Object> value = new ArrayList<>(Collections.nCopies(2000, shared));
    for (int i = 0; i < 20_000; i++) {
      var sparse = new HashMap<Object, Object>(1, 0.25f);
      sparse.put(null, null);
      value.add(sparse);
    }

    assertThat(CodecFixtures.decode(values, values.encode(value))).isEqualTo(value);
  }

  @Test
  void fuzzedValuesAreDecodedInBoundedMemory() throws Exception {
    var random = new Random(1);
    int rejectedCount = 0;
    for (long seed = 0; seed < 200; seed++) {
      byte[] payload = encodeUnchecked(RandomGraph.of(seed));
      for (int i = 0; i < 50; i++) {
        byte[] corrupted = CodecFixtures.corruptBytes(payload, random);
        rejectedCount += isRejectedWithinAllocationBound(() -> decode(corrupted)) ? 1 : 0;
      }
    }
    assertThat(rejectedCount).isBetween(5000, 9999);
  }

  @Test
  void fuzzedProxiesAreDecodedInBoundedMemory() throws Exception {
    var random = new Random(3);
    var samples = new TreeMap<>(StoredSamples.createSamples());
    samples.remove("replaced");
    byte[] row = values.encode(samples);
    byte[] payload = Arrays.copyOfRange(row, Integer.BYTES, row.length);
    int rejectedCount = 0;
    for (int i = 0; i < 2000; i++) {
      byte[] corrupted = CodecFixtures.corruptBytes(payload, random);
      rejectedCount += isRejectedWithinAllocationBound(() -> decode(corrupted)) ? 1 : 0;
    }
    assertThat(rejectedCount).isBetween(1000, 1999);
  }

  @Test
  void fuzzedKeysAreDecodedInBoundedMemory() throws Exception {
    var random = new Random(2);
    int rejectedCount = 0;
    for (Object key : SampleKeys.listAll()) {
      byte[] encoded = codecs.getKeyCodec().encode(key);
      for (int i = 0; i < 100; i++) {
        byte[] corrupted = CodecFixtures.corruptBytes(encoded, random);
        rejectedCount +=
            isRejectedWithinAllocationBound(() -> codecs.getKeyCodec().decode(corrupted)) ? 1 : 0;
      }
    }
    assertThat(rejectedCount).isGreaterThan(50 * SampleKeys.listAll().size());
  }

  interface Decoder {
    Object run() throws UndecodableException;
  }

  private static boolean isRejectedWithinAllocationBound(Decoder decoder) {
    var thread = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = thread.getCurrentThreadAllocatedBytes();
    boolean isRejected = false;
    try {
      assertThat(decoder.run()).isNotNull();
    } catch (UndecodableException e) {
      assertThat(e.getCause() instanceof OutOfMemoryError).as("%s", e).isFalse();
      isRejected = true;
    }
    assertThat(thread.getCurrentThreadAllocatedBytes() - before).isLessThan(ALLOCATION_BOUND);
    return isRejected;
  }
}
