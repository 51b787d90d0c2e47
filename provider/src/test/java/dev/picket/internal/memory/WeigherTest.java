package dev.picket.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.picket.internal.util.Reflection;
import java.io.ByteArrayOutputStream;
import java.io.StringWriter;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.file.FileSystems;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.slf4j.LoggerFactory;

class WeigherTest {
  record Holder(Object content) {}

  record Resource(Object content) implements AutoCloseable {
    @Override
    public void close() {}
  }

  record Registry(Object content) {
    static final Registry INSTANCE = new Registry(new byte[100_000]);
  }

  private final Weigher weigher = new Weigher();

  private static Collection<Object> addElement(Collection<Object> collection) {
    collection.add("element");
    return collection;
  }

  private static Map<Object, Object> addMapping(Map<Object, Object> map) {
    map.put("key", "value");
    return map;
  }

  @SuppressWarnings("UnnecessaryStringBuilder") // The builder is the value.
  static Stream<Supplier<Object>> listValuesWithUnusedCapacity() {
    return Stream.of(
        () -> new ArrayList<>(1000),
        () -> addElement(new ArrayList<>(1000)),
        () -> addElement(new ArrayDeque<>(1000)),
        () -> addElement(new HashSet<>(1000)),
        () -> addElement(new PriorityQueue<>(1000)),
        () -> addElement(new ArrayBlockingQueue<>(1000)),
        () -> addMapping(new HashMap<>(1000)),
        () -> addMapping(new ConcurrentHashMap<>(1000)),
        () -> addMapping(new IdentityHashMap<>(1000)),
        () -> addMapping(new HashMap<>(1000)).keySet(),
        () -> new ArrayList<>(1000).subList(0, 0),
        () -> Collections.unmodifiableList(new ArrayList<>(1000)),
        () -> new StringBuilder(4096),
        () -> new StringWriter(4096),
        () -> new ByteArrayOutputStream(4096),
        () -> new BitSet(40_000),
        () -> ByteBuffer.allocate(4096).slice(0, 1),
        () -> CharBuffer.allocate(4096).limit(0),
        () -> new Holder(Optional.of(new Holder(new ArrayList<>(1000)))));
  }

  @ParameterizedTest
  @MethodSource("listValuesWithUnusedCapacity")
  void weightIsCloseToAllocatedBytes(Supplier<Object> factory) {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    // The first call loads classes.
    var _ = factory.get();
    long before = threads.getCurrentThreadAllocatedBytes();
    Object value = factory.get();
    long allocatedBytes = threads.getCurrentThreadAllocatedBytes() - before;

    assertThat(weigher.weigh(value)).isBetween(allocatedBytes * 3 / 4, allocatedBytes * 5 / 4);
  }

  @Test
  void directBufferWeighsItsCapacityOnly() {
    var buffers = Stream.generate(() -> ByteBuffer.allocateDirect(4096)).limit(50).toList();

    assertThat(weigher.weigh(buffers.getFirst())).isBetween(4096L, 4400L);
  }

  static Stream<Object> listSharedObjects() {
    return Stream.of(
        new Holder(FileSystems.getDefault()),
        Registry.INSTANCE,
        new WeakReference<>(Registry.INSTANCE.content()),
        Thread.currentThread(),
        ForkJoinPool.commonPool(),
        WeigherTest.class.getClassLoader(),
        Logger.getGlobal(),
        LoggerFactory.getLogger(WeigherTest.class));
  }

  @ParameterizedTest
  @MethodSource("listSharedObjects")
  void sharedInfrastructureIsNotWeighed(Object shared) {
    assertThat(weigher.weigh(new Holder(shared))).isLessThan(100);
  }

  @Test
  void closeableThatHoldsDataIsWeighed() {
    assertThat(weigher.weigh(new Holder(new Resource(new byte[100_000])))).isGreaterThan(100_000);
  }

  @Test
  void largeGraphIsExtrapolatedFromBoundedTraversal() {
    int size = Weigher.MAX_REFERENCES;
    var list = new ArrayList<Object>(size);
    IntStream.range(0, size).forEach(_ -> list.add(new Holder(null)));
    var visitCount = new AtomicInteger();
    weigher.forEachObject(list, _ -> visitCount.incrementAndGet());

    assertThat(visitCount.get()).isLessThan(size * 2 / 3);
    // A slot and a Holder have 20 bytes.
    assertThat(weigher.weigh(list)).isBetween(19L * size, 21L * size);
  }

  @Test
  void largeLinkedCollectionIsEstimatedFromItsSize() {
    int size = Weigher.MAX_REFERENCES / 2;
    var set = new LinkedHashSet<>(IntStream.range(0, size).boxed().toList());

    // A node, its slots and an Integer have about 64 bytes.
    assertThat(weigher.weigh(set)).isBetween(48L * size, 128L * size);
  }

  @Test
  void elementsAreWeighedWithoutAccessToJdkFields() {
    var restricted =
        new Weigher(
            field -> Reflection.tryMakeAccessible(field) ? FieldGetters.findGetter(field) : null);
    var value = new Holder(new HashMap<>(Map.of("key", List.of(Optional.of(new byte[100_000])))));

    assertThat(restricted.weigh(value)).isBetween(100_000L, 101_000L);
  }
}
