package dev.picket.internal.serial;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One of the {@code Collections.unmodifiable} methods.
 *
 * @param classes the classes that {@code factory} returns
 */
@SuppressWarnings({"JdkObsolete", "unchecked", "rawtypes"})
public record UnmodifiableWrapper(
    Class<?> delegateType,
    List<Class<?>> classes,
    SerialFieldReader delegateReader,
    UnaryOperator<Object> factory) {

  /**
   * Returns the wrappers whose delegate this JDK can read.
   *
   * @param fieldNames maps each private field's name to the one to look up
   */
  public static List<UnmodifiableWrapper> findAll(UnaryOperator<String> fieldNames) {
    String c = fieldNames.apply("c");
    String m = fieldNames.apply("m");
    var set = new TreeSet<>();
    var map = new TreeMap<>();
    return Stream.of(
            find(Collection.class, Collections::unmodifiableCollection, c, set),
            find(List.class, Collections::unmodifiableList, c, new ArrayList(), new LinkedList()),
            find(Set.class, Collections::unmodifiableSet, c, set),
            find(SortedSet.class, Collections::unmodifiableSortedSet, c, set),
            find(NavigableSet.class, Collections::unmodifiableNavigableSet, c, set),
            find(Map.class, Collections::unmodifiableMap, m, map),
            find(SortedMap.class, Collections::unmodifiableSortedMap, m, map),
            find(NavigableMap.class, Collections::unmodifiableNavigableMap, m, map))
        .flatMap(Optional::stream)
        .toList();
  }

  /** Returns the name of the method. */
  public String getName() {
    return "unmodifiable" + delegateType.getSimpleName();
  }

  private static <T> Optional<UnmodifiableWrapper> find(
      Class<T> delegateType, Function<T, Object> wrap, String fieldName, Object... delegates) {
    UnaryOperator<Object> factory = delegate -> wrap.apply(delegateType.cast(delegate));
    List<Class<?>> classes =
        Stream.of(delegates).map(factory).<Class<?>>map(Object::getClass).toList();
    return SerialFieldReader.find(factory.apply(delegates[0]), fieldName, delegates[0])
        .map(reader -> new UnmodifiableWrapper(delegateType, classes, reader, factory));
  }
}
