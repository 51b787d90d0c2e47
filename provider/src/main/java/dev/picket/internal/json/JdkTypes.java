package dev.picket.internal.json;

import dev.picket.internal.serial.CodecException;
import dev.picket.internal.serial.UnmodifiableWrapper;
import java.time.DayOfWeek;
import java.time.ZoneId;
import java.util.AbstractMap.SimpleEntry;
import java.util.AbstractMap.SimpleImmutableEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonToken;

/**
 * The JDK's classes that JSON values may contain. Rows contain their names, which must not change.
 */
// Users cache obsolete classes too. Each cast is safe, because a mapping is for one exact class.
@SuppressWarnings({"JdkObsolete", "unchecked", "rawtypes", "NullAway"})
final class JdkTypes {
  /** The {@code classes} that share a mapping. The first one represents them all. */
  record JdkType(
      String name,
      List<Class<?>> classes,
      BiFunction<DeclaredType, TypeBindings, Mapping> mappingFactory) {}

  private static final Class<?> ZONE_REGION = ZoneId.of("UTC").getClass();
  private static final Class<?> REGULAR_ENUM_SET = EnumSet.noneOf(DayOfWeek.class).getClass();

  /** The class of a value without a tag, if its declared type is abstract. Part of the format. */
  private static final Map<Class<?>, Class<?>> IMPLEMENTATIONS =
      Map.of(
          Collection.class, ArrayList.class,
          List.class, ArrayList.class,
          Set.class, HashSet.class,
          SortedSet.class, TreeSet.class,
          NavigableSet.class, TreeSet.class,
          EnumSet.class, REGULAR_ENUM_SET,
          Map.class, HashMap.class,
          SortedMap.class, TreeMap.class,
          NavigableMap.class, TreeMap.class,
          ZoneId.class, ZONE_REGION);

  private static final Map<Class<?>, JdkType> BY_CLASS = new HashMap<>();
  private static final Map<String, JdkType> BY_NAME = new HashMap<>();

  static {
    addScalars();
    addCollections();
    addOptionals();
    addEntries();
    addMaps();
    addEnumContainers();
    UnmodifiableWrapper.findAll(UnaryOperator.identity()).forEach(JdkTypes::addWrapper);
  }

  private JdkTypes() {}

  static @Nullable JdkType findByClass(Class<?> type) {
    return BY_CLASS.get(type);
  }

  static @Nullable JdkType findByName(String name) {
    return BY_NAME.get(name);
  }

  static @Nullable Class<?> findImplementation(Class<?> declared) {
    return BY_CLASS.containsKey(declared) ? declared : IMPLEMENTATIONS.get(declared);
  }

  /** Returns the name of any class in a type tag. */
  static String getName(Class<?> type) {
    return findByClass(type) instanceof JdkType jdkType ? jdkType.name() : type.getName();
  }

  private static void addScalars() {
    for (ScalarMapping<?> mapping : JdkScalars.createMappings()) {
      Class<?> type = mapping.type();
      addType(
          type.getPackageName().equals("java.sql") ? type.getName() : type.getSimpleName(),
          List.of(type == ZoneId.class ? ZONE_REGION : type),
          (_, _) -> mapping);
    }
  }

  private static void addCollections() {
    addCollection("ArrayList", ArrayList::new, ArrayList.class);
    addCollection("LinkedList", LinkedList::new, LinkedList.class);
    addCollection("ArrayDeque", ArrayDeque::new, ArrayDeque.class);
    addCollection("HashSet", HashSet::new, HashSet.class);
    addCollection("LinkedHashSet", LinkedHashSet::new, LinkedHashSet.class);
    addCollection("TreeSet", TreeSet::new, TreeSet.class);
    addCollection("Arrays.asList", e -> Arrays.asList(e.toArray()), Arrays.asList(1, 2).getClass());
    addCollection("List.of", List::copyOf, List.of(1).getClass());
    // List.of also returns this class, unless it has one or two elements.
    addCollection("Stream.toList", e -> e.stream().toList(), Stream.empty().toList().getClass());
    addCollection("Set.of", e -> Set.of(e.toArray()), Set.of().getClass(), Set.of(1).getClass());
    addCollection("emptyList", _ -> Collections.emptyList(), Collections.emptyList().getClass());
    addCollection("emptySet", _ -> Collections.emptySet(), Collections.emptySet().getClass());
    addCollection(
        "singletonList",
        e -> Collections.singletonList(e.getFirst()),
        Collections.singletonList(1).getClass());
    addCollection(
        "singleton", e -> Collections.singleton(e.getFirst()), Collections.singleton(1).getClass());
  }

  private static void addCollection(
      String name, Function<List<Object>, Object> factory, Class<?>... classes) {
    addType(name, List.of(classes), (type, bindings) -> mapCollection(type, bindings, factory));
  }

  private static Mapping mapCollection(
      DeclaredType type, TypeBindings bindings, Function<List<Object>, Object> factory) {
    return new SequenceMapping(
        bindings.getBinding(type.getArgument(0, 1)), value -> (Collection<?>) value, factory);
  }

  /** An optional value is an array, so that an empty one differs from null. */
  private static void addOptionals() {
    addSequence(
        Optional.class,
        type -> type.getArgument(0, 1),
        optional -> optional.stream().toList(),
        e -> e.stream().findFirst());
    addSequence(
        OptionalInt.class,
        _ -> DeclaredType.of(int.class),
        optional -> optional.stream().boxed().toList(),
        e -> e.stream().mapToInt(Integer.class::cast).findFirst());
    addSequence(
        OptionalLong.class,
        _ -> DeclaredType.of(long.class),
        optional -> optional.stream().boxed().toList(),
        e -> e.stream().mapToLong(Long.class::cast).findFirst());
    addSequence(
        OptionalDouble.class,
        _ -> DeclaredType.of(double.class),
        optional -> optional.stream().boxed().toList(),
        e -> e.stream().mapToDouble(Double.class::cast).findFirst());
  }

  private static <T> void addSequence(
      Class<T> type,
      UnaryOperator<DeclaredType> elementType,
      Function<T, Collection<?>> extractor,
      Function<List<Object>, Object> factory) {
    addType(
        type.getSimpleName(),
        List.of(type),
        (declared, bindings) ->
            new SequenceMapping(
                bindings.getBinding(elementType.apply(declared)),
                extractor.compose(type::cast),
                factory));
  }

  private static void addEntries() {
    addEntry("Map.entry", Map::entry);
    addEntry("SimpleEntry", SimpleEntry::new);
    addEntry("SimpleImmutableEntry", SimpleImmutableEntry::new);
  }

  /** An entry is written like a map with one key. */
  private static void addEntry(String name, BiFunction<Object, Object, Map.Entry<?, ?>> factory) {
    addType(
        name,
        List.of(factory.apply(1, 1).getClass()),
        (type, bindings) ->
            new ConvertingMapping(
                mapMap(type, bindings, JdkTypes::toSingletonMap),
                entry ->
                    Collections.singletonMap(
                        ((Map.Entry) entry).getKey(), ((Map.Entry) entry).getValue()),
                map -> {
                  Map.Entry<?, ?> entry = ((Map<?, ?>) map).entrySet().iterator().next();
                  return factory.apply(entry.getKey(), entry.getValue());
                }));
  }

  private static void addMaps() {
    addMutableMap(HashMap::new);
    addMutableMap(LinkedHashMap::new);
    addMutableMap(TreeMap::new);
    addMutableMap(ConcurrentHashMap::new);
    addMap(
        "Map.of",
        e -> Map.copyOf(fillMap(new HashMap<>(), e)),
        Map.of().getClass(),
        Map.of(1, 1).getClass());
    addMap("emptyMap", _ -> Collections.emptyMap(), Collections.emptyMap().getClass());
    addMap("singletonMap", JdkTypes::toSingletonMap, Collections.singletonMap(1, 1).getClass());
  }

  private static void addMutableMap(Supplier<Map<Object, Object>> factory) {
    Class<?> type = factory.get().getClass();
    addMap(type.getSimpleName(), e -> fillMap(factory.get(), e), type);
  }

  private static void addMap(
      String name, Function<List<Object>, Map<?, ?>> factory, Class<?>... classes) {
    addType(name, List.of(classes), (type, bindings) -> mapMap(type, bindings, factory));
  }

  private static Mapping mapMap(
      DeclaredType type, TypeBindings bindings, Function<List<Object>, Map<?, ?>> factory) {
    return new MapMapping(
        bindings.getBinding(type.getArgument(0, 2)),
        bindings.getBinding(type.getArgument(1, 2)),
        factory);
  }

  private static Map<?, ?> toSingletonMap(List<Object> mappings) {
    return Collections.singletonMap(mappings.get(0), mappings.get(1));
  }

  private static Map<?, ?> fillMap(Map<Object, Object> map, List<Object> mappings) {
    for (int i = 0; i < mappings.size(); i += 2) {
      map.put(mappings.get(i), mappings.get(i + 1));
    }
    return map;
  }

  private static void addEnumContainers() {
    addType(
        "EnumSet",
        List.of(REGULAR_ENUM_SET, EnumSet.noneOf(Character.UnicodeScript.class).getClass()),
        (type, bindings) ->
            mapCollection(
                type,
                bindings,
                e -> {
                  Set<Object> set = EnumSet.noneOf(getEnumClass(type.getArgument(0, 1), e));
                  set.addAll(e);
                  return set;
                }));
    addType(
        "EnumMap",
        List.of(EnumMap.class),
        (type, bindings) ->
            mapMap(
                type,
                bindings,
                e -> fillMap(new EnumMap(getEnumClass(type.getArgument(0, 2), e)), e)));
  }

  private static Class getEnumClass(DeclaredType declared, List<Object> elements) {
    if (!elements.isEmpty()) {
      return ((Enum<?>) elements.getFirst()).getDeclaringClass();
    }
    if (!declared.rawClass().isEnum()) {
      throw new IllegalArgumentException(
          "an empty EnumSet or EnumMap must be in a field that declares its enum class");
    }
    return declared.rawClass();
  }

  /** A wrapper is written as its delegate, whose class determines its order and equality. */
  private static void addWrapper(UnmodifiableWrapper wrapper) {
    addType(
        wrapper.getName(),
        wrapper.classes(),
        (type, bindings) ->
            new ConvertingMapping(
                new NestedMapping(
                    bindings.getBinding(
                        new DeclaredType(wrapper.delegateType(), type.arguments()))),
                wrapper.delegateReader()::read,
                wrapper.factory()));
  }

  private static void addType(
      String name,
      List<Class<?>> classes,
      BiFunction<DeclaredType, TypeBindings, Mapping> mappingFactory) {
    var type = new JdkType(name, classes, mappingFactory);
    BY_NAME.put(name, type);
    classes.forEach(member -> BY_CLASS.put(member, type));
  }

  /** Maps a value by converting it to one that {@code delegate} maps. */
  private record ConvertingMapping(
      Mapping delegate, UnaryOperator<Object> toDelegate, UnaryOperator<Object> fromDelegate)
      implements Mapping {
    @Override
    public void write(Object value, JsonWriter out) throws CodecException {
      delegate.write(toDelegate.apply(value), out);
    }

    @Override
    public Object read(JsonToken first, JsonReader in) throws CodecException {
      return fromDelegate.apply(delegate.read(first, in));
    }
  }

  /** Maps a value that may have a type tag of its own. */
  private record NestedMapping(TypeBinding binding) implements Mapping {
    @Override
    public void write(Object value, JsonWriter out) throws CodecException {
      out.writeValue(value, binding);
    }

    @Override
    public Object read(JsonToken first, JsonReader in) throws CodecException {
      return in.readValue(first, binding);
    }
  }
}
