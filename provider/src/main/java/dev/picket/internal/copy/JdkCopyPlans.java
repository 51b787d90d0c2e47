package dev.picket.internal.copy;

import static dev.picket.internal.copy.CopyPlan.Mutability.FINAL;
import static dev.picket.internal.copy.CopyPlan.Mutability.MUTABLE;

import dev.picket.internal.copy.JdkNodes.ClonedNode;
import dev.picket.internal.copy.JdkNodes.CollectionNode;
import dev.picket.internal.copy.JdkNodes.ConstructedNode;
import dev.picket.internal.copy.JdkNodes.MapNode;
import dev.picket.internal.memory.HeapSizes;
import dev.picket.internal.serial.CollectionViews;
import dev.picket.internal.serial.PojoDescriptor;
import dev.picket.internal.serial.SerialFieldReader;
import dev.picket.internal.serial.UnmodifiableWrapper;
import java.util.AbstractMap.SimpleEntry;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The plans for arrays, and for the JDK classes whose serialization hooks are known. A class whose
 * plan needs a private field that this JDK lacks gets no plan, and is copied by serialization.
 */
// Users cache obsolete classes too. Each cast is safe, because a plan is for one exact class.
@SuppressWarnings({"JdkObsolete", "JavaUtilDate", "unchecked", "rawtypes", "NullAway"})
final class JdkCopyPlans {
  private static final int NODE_BYTES = 32;

  /** {@code HashMap.readObject} sizes its table for at least this many entries. */
  private static final int MIN_MAP_SIZE = 12;

  private static final Set<String> SQL_DATES =
      Set.of("java.sql.Date", "java.sql.Time", "java.sql.Timestamp");

  static final JdkCopyPlans INSTANCE = new JdkCopyPlans(UnaryOperator.identity());

  private final Map<Class<?>, CopyPlan> plans = new HashMap<>();
  private final UnaryOperator<String> fieldNames;

  /** Creates the plans. {@code fieldNames} maps each private field's name to the one to look up. */
  JdkCopyPlans(UnaryOperator<String> fieldNames) {
    this.fieldNames = fieldNames;
    addCollections();
    addMaps();
    addImmutables();
    addWrappers();
    addCloneables();
  }

  CopyPlan getPlan(Class<?> type) {
    if (type.isArray()) {
      return planMutable(
          type.getComponentType().isPrimitive()
              ? JdkNodes.PrimitiveArray::new
              : JdkNodes.ObjectArrayNode::new);
    }
    if (SQL_DATES.contains(type.getName())) {
      return planCloned((Date date) -> (Date) date.clone(), _ -> NODE_BYTES);
    }
    if (EnumSet.class.isAssignableFrom(type)) {
      return planCloned((EnumSet set) -> set.clone(), _ -> NODE_BYTES);
    }
    return plans.getOrDefault(type, CopyPlan.Fixed.SERIALIZED);
  }

  /** Plans the most common JDK classes that are supported without being serializable. */
  static CopyPlan planUnserializable(Class<?> type) {
    if (PojoDescriptor.OfJdk.supports(type)) {
      var holder = new PojoDescriptor.OfJdk(type);
      return planNode(
          FINAL, () -> new ConstructedNode(holder::getComponents, _ -> holder::construct));
    }
    if (!CollectionViews.isView(type)
        || !Collection.class.isAssignableFrom(type)
        || SortedSet.class.isAssignableFrom(type)
        || Queue.class.isAssignableFrom(type)) {
      return CopyPlan.Fixed.SERIALIZED;
    }
    return Set.class.isAssignableFrom(type)
        ? planMutable(() -> new CollectionNode(LinkedHashSet::newLinkedHashSet))
        : planMutable(() -> new CollectionNode(ArrayList::new));
  }

  private void addCollections() {
    plans.put(ArrayList.class, planMutable(JdkNodes.ArrayListNode::new));
    plans.put(TreeSet.class, planMutable(SortedNodes.TreeSetNode::new));
    addCollection(LinkedList.class, _ -> new LinkedList<>());
    addCollection(ArrayDeque.class, ArrayDeque::new);
    addCollection(HashSet.class, size -> new HashSet<>(getSetCapacity(size)));
    addCollection(LinkedHashSet.class, size -> new LinkedHashSet<>(getSetCapacity(size)));
  }

  /** Matches {@code HashSet.readObject}, so that a copy iterates in the same order. */
  private static int getSetCapacity(int size) {
    return (int) (size * (1 / 0.75f));
  }

  private void addCollection(Class<?> type, IntFunction<Collection<Object>> factory) {
    plans.put(type, planMutable(() -> new CollectionNode(factory)));
  }

  private void addMaps() {
    plans.put(HashMap.class, planMutable(JdkNodes.HashMapNode::new));
    plans.put(TreeMap.class, planMutable(SortedNodes.TreeMapNode::new));
    addMap(ConcurrentHashMap.class, _ -> ConcurrentHashMap::new);
    findField(new LinkedHashMap<>(0, 0.75f, true), "accessOrder", true)
        .ifPresent(this::addLinkedHashMap);
    addMap(
        EnumMap.class,
        map -> {
          EnumMap empty = ((EnumMap) map).clone();
          empty.clear();
          return _ -> new EnumMap(empty);
        });
  }

  private void addLinkedHashMap(SerialFieldReader accessOrder) {
    addMap(
        LinkedHashMap.class,
        map ->
            (Boolean) accessOrder.read(map)
                ? size -> new LinkedHashMap<>(getMapCapacity(size), 0.75f, true)
                : size -> new LinkedHashMap<>(getMapCapacity(size)));
  }

  static int getMapCapacity(int size) {
    return (int) Math.ceilDiv(4L * Math.max(size, MIN_MAP_SIZE), 3);
  }

  private void addMap(
      Class<?> type, Function<Object, IntFunction<Map<Object, Object>>> factoryProvider) {
    plans.put(type, planMutable(() -> new MapNode(factoryProvider)));
  }

  private void addImmutables() {
    Function<Object, Object[]> elements = source -> ((Collection<?>) source).toArray();
    Function<Object, Object[]> mappings = source -> JdkNodes.flatten((Map<?, ?>) source);
    addConstructed(List.of(1), FINAL, elements, List::of);
    addConstructed(Set.of(1), FINAL, elements, Set::of);
    addConstructed(Set.of(), FINAL, elements, Set::of);
    addConstructed(Map.of(1, 1), FINAL, mappings, JdkCopyPlans::toImmutableMap);
    addConstructed(Map.of(), FINAL, mappings, JdkCopyPlans::toImmutableMap);
    addConstructed(
        Collections.singletonList(1), FINAL, elements, e -> Collections.singletonList(e[0]));
    addConstructed(Collections.singleton(1), FINAL, elements, e -> Collections.singleton(e[0]));
    addConstructed(
        Collections.singletonMap(1, 1), FINAL, mappings, e -> Collections.singletonMap(e[0], e[1]));

    findField(Stream.empty().toList(), "allowNulls", true).ifPresent(this::addImmutableList);

    Function<Object, Object[]> pair =
        source -> new Object[] {((Map.Entry) source).getKey(), ((Map.Entry) source).getValue()};
    addConstructed(new SimpleEntry<>(1, 1), MUTABLE, pair, e -> new SimpleEntry<>(e[0], e[1]));
    addConstructed(
        new SimpleImmutableEntry<>(1, 1), FINAL, pair, e -> new SimpleImmutableEntry<>(e[0], e[1]));
  }

  /** {@code List.of} and {@code Stream.toList} share a class, but only the latter allows null. */
  private void addImmutableList(SerialFieldReader allowNulls) {
    Supplier<TemplateNode> nodeFactory =
        () ->
            new ConstructedNode(
                list -> ((List<?>) list).toArray(),
                list -> (Boolean) allowNulls.read(list) ? e -> Stream.of(e).toList() : List::of);
    plans.put(Stream.empty().toList().getClass(), planNode(FINAL, nodeFactory));
  }

  private static Map<Object, Object> toImmutableMap(Object[] mappings) {
    var entries = new Map.Entry[mappings.length / 2];
    Arrays.setAll(entries, i -> Map.entry(mappings[2 * i], mappings[2 * i + 1]));
    return Map.ofEntries(entries);
  }

  private void addWrappers() {
    var array = new Object[0];
    Object list = Arrays.asList(array);
    findField(list, "a", array)
        .ifPresent(field -> addWrapper(list.getClass(), field, a -> Arrays.asList((Object[]) a)));
    for (UnmodifiableWrapper wrapper : UnmodifiableWrapper.findAll(fieldNames)) {
      wrapper
          .classes()
          .forEach(type -> addWrapper(type, wrapper.delegateReader(), wrapper.factory()));
    }
  }

  /** The delegate is a child, because the value may also reference it directly. */
  private void addWrapper(Class<?> type, SerialFieldReader delegate, UnaryOperator<Object> wrap) {
    Function<Object, Object[]> extractor = source -> new Object[] {delegate.read(source)};
    Function<Object[], Object> factory = children -> wrap.apply(children[0]);
    plans.put(type, planNode(FINAL, () -> new ConstructedNode(extractor, _ -> factory)));
  }

  private Optional<SerialFieldReader> findField(Object sample, String name, Object expected) {
    return SerialFieldReader.find(sample, fieldNames.apply(name), expected);
  }

  private void addConstructed(
      Object sample,
      CopyPlan.Mutability mutability,
      Function<Object, Object[]> extractor,
      Function<Object[], Object> factory) {
    plans.put(
        sample.getClass(),
        planNode(mutability, () -> new ConstructedNode(extractor, _ -> factory)));
  }

  private void addCloneables() {
    plans.put(Date.class, planMutable(JdkNodes.DateNode::new));
    plans.put(
        BitSet.class, planCloned((BitSet b) -> b.get(0, b.length()), b -> 40 + b.length() / 8));
    plans.put(
        StringBuilder.class,
        planCloned((StringBuilder b) -> new StringBuilder(b), b -> HeapSizes.ofString(b.length())));
    plans.put(AtomicLong.class, planCloned((AtomicLong a) -> new AtomicLong(a.get()), _ -> 24));
    plans.put(
        AtomicInteger.class, planCloned((AtomicInteger a) -> new AtomicInteger(a.get()), _ -> 16));
    plans.put(
        AtomicBoolean.class, planCloned((AtomicBoolean a) -> new AtomicBoolean(a.get()), _ -> 16));
  }

  private static <T> CopyPlan planCloned(UnaryOperator<T> copy, ToLongFunction<T> size) {
    return planMutable(
        () -> new ClonedNode((UnaryOperator<Object>) copy, (ToLongFunction<Object>) size));
  }

  private static CopyPlan planMutable(Supplier<TemplateNode> nodeFactory) {
    return planNode(MUTABLE, nodeFactory);
  }

  private static CopyPlan planNode(CopyPlan.Mutability mutability, Supplier<TemplateNode> factory) {
    return new CopyPlan.ByNode(factory, mutability, NODE_BYTES, CopyPlan.Representation.STANDARD);
  }
}
