package dev.picket.internal.serial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.internal.codec.CodecFixtures;
import dev.picket.internal.copy.ValueConverter;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CollectionViewsTest {
  record Page(Collection<?> content, Optional<String> cursor) implements Serializable {}

  private final ValueConverter values = CodecFixtures.createCodecs().getValueConverter();

  private List<Object> createCopies(Object value) throws Exception {
    return List.of(
        ValueConverter.toUserValue(values.toStoredForm(value)),
        CodecFixtures.decode(values, values.encode(value)));
  }

  static Stream<Collection<?>> listViews() {
    var list = new ArrayList<>(List.of(3, 1, 2));
    var map = new LinkedHashMap<>(Map.of("b", 2, "a", 1));
    return Stream.of(
        list.subList(1, 3),
        list.reversed(),
        List.of(3, 1, 2).subList(0, 2),
        Collections.unmodifiableList(list.subList(0, 2)),
        new ArrayDeque<>(list).reversed(),
        map.keySet(),
        map.values(),
        map.entrySet(),
        new HashMap<>(map).entrySet().stream().toList(),
        Collections.unmodifiableMap(map).keySet(),
        Map.copyOf(map).values(),
        Stream.of(1, null).toList());
  }

  @ParameterizedTest
  @MethodSource("listViews")
  void copiesElementsInOrder(Collection<?> view) throws Exception {
    for (Object copy : createCopies(new Page(view, Optional.of("next")))) {
      assertThat(((Page) copy).content().toArray()).isEqualTo(view.toArray());
      assertThat(((Page) copy).cursor()).contains("next");
    }
  }

  @Test
  void copyIsIndependentOfBackingCollection() {
    var list = new ArrayList<>(List.of(1, 2, 3));
    Object storedValue = values.toStoredForm(list.subList(0, 2));
    list.clear();

    assertThat(ValueConverter.toUserValue(storedValue)).isEqualTo(List.of(1, 2));
  }

  @Test
  void sortedViewKeepsComparator() throws Exception {
    var map = new TreeMap<String, Integer>(Comparator.reverseOrder());
    map.put("a", 1);

    assertThat(createCopies(map.keySet()))
        .allMatch(copy -> Comparator.reverseOrder().equals(((SortedSet<?>) copy).comparator()));
  }
}
