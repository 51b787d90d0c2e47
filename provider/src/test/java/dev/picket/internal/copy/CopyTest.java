package dev.picket.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.internal.codec.CodecFixtures;
import dev.picket.internal.codec.GraphText;
import dev.picket.internal.codec.RandomGraph;
import dev.picket.internal.codec.RandomGraph.AllFinal;
import dev.picket.internal.codec.RandomGraph.Bean;
import dev.picket.internal.codec.RandomGraph.Pair;
import dev.picket.internal.serial.DepthLimit;
import java.io.Externalizable;
import java.io.ObjectInput;
import java.io.ObjectOutput;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;

@SuppressWarnings("JavaUtilDate")
class CopyTest {
  private final ValueConverter values = CodecFixtures.createCodecs().getValueConverter();

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private <T> T copy(T value) {
    return (T) ValueConverter.toUserValue(values.toStoredForm(value));
  }

  @Test
  void copiesAndDecodedValuesMatchJdkRoundTrip() throws Exception {
    int templateCount = 0;
    for (long seed = 0; seed < 3000; seed++) {
      Object value = RandomGraph.of(seed);
      String expected = new GraphText(CodecFixtures.copyWithJdk(value)).toString();
      Object storedValue = values.toStoredForm(value);
      templateCount += storedValue instanceof CopyTemplate ? 1 : 0;

      assertThat(new GraphText(ValueConverter.toUserValue(storedValue)))
          .as("seed %d", seed)
          .hasToString(expected);
      assertThat(new GraphText(CodecFixtures.decode(values, values.encode(value))))
          .as("seed %d", seed)
          .hasToString(expected);
    }
    assertThat(templateCount).as("values copied from a template").isGreaterThan(2000);
  }

  @Test
  void copiesShareNoMutableObjects() {
    for (long seed = 0; seed < 1000; seed++) {
      Object value = RandomGraph.of(seed);
      Object storedValue = values.toStoredForm(value);
      Set<Object> original = new GraphText(value).getObjects();
      Set<Object> first = new GraphText(ValueConverter.toUserValue(storedValue)).getObjects();
      for (Object object : new GraphText(ValueConverter.toUserValue(storedValue)).getObjects()) {
        if (original.contains(object) || first.contains(object)) {
          assertThat(object.getClass().getName())
              .as("seed %d", seed)
              .containsPattern("Pair|AllFinal|ImmutableCollections|SingletonMap");
        }
      }
    }
  }

  @Test
  void deeplyImmutableValuesAreNotCopied() {
    for (Object value :
        List.of(
            "text",
            BigDecimal.TEN,
            DayOfWeek.MONDAY,
            ZonedDateTime.parse("2026-01-01T00:00+01:00[Europe/Paris]"),
            new Pair(1, "a", List.of(Map.of("k", new AllFinal(Set.of(1L))))),
            Collections.unmodifiableList(List.of(1)))) {
      assertThat(values.toStoredForm(value)).isSameAs(value);
      assertThat(ValueConverter.toUserValue(value)).isSameAs(value);
    }
  }

  @Test
  void snapshotIsIndependentOfOriginal() {
    var date = new Date(1);
    var list = new ArrayList<Object>(List.of(date));
    Object storedValue = values.toStoredForm(new Pair(1, "a", Collections.unmodifiableList(list)));
    date.setTime(2);
    list.add("more");

    assertThat(ValueConverter.toUserValue(storedValue))
        .isEqualTo(new Pair(1, "a", List.of(new Date(1))));
  }

  @Test
  void copiedWrapperDelegatesToCopiedCollection() {
    var list = new ArrayList<Object>();
    List<List<Object>> copy = copy(List.of(Collections.unmodifiableList(list), list));
    copy.get(1).add("added");

    assertThat(copy.get(0)).containsExactly("added");
  }

  @Test
  void largeGraphPreservesSharedReferences() {
    List<Date> dates = IntStream.range(0, 5000).mapToObj(Date::new).toList();
    List<List<Date>> copy = copy(List.of(new ArrayList<>(dates), new ArrayList<>(dates)));

    assertThat(copy.get(0)).isEqualTo(dates);
    for (int i = 0; i < dates.size(); i++) {
      assertThat(copy.get(0).get(i)).isSameAs(copy.get(1).get(i)).isNotSameAs(dates.get(i));
    }
  }

  @Test
  void cycleThatReturnsToRecordOrImmutableListIsRejected() {
    var list = new ArrayList<Object>();
    for (Object value : List.of(new Pair(1, "a", list), List.of(list))) {
      list.clear();
      list.add(value);

      assertThatThrownBy(() -> values.toStoredForm(value)).hasMessageContaining("is on a cycle");
      assertThatThrownBy(() -> values.encode(value)).hasMessageContaining("is on a cycle");
    }
  }

  static final class Member implements Serializable {
    final Set<Member> friends = new HashSet<>();
    String name;

    @Override
    public boolean equals(Object other) {
      return other instanceof Member that && name.equals(that.name);
    }

    @Override
    public int hashCode() {
      return name.hashCode();
    }
  }

  @Test
  void setOnCycleContainsItsElements() {
    var member = new Member();
    member.name = "self";
    member.friends.add(member);
    Member copy = copy(member);

    assertThat(copy.friends.contains(copy)).isTrue();
  }

  record TransientFieldComparator() implements Comparator<Bean>, Serializable {
    @Override
    public int compare(Bean a, Bean b) {
      return a.transientText.compareTo(b.transientText);
    }
  }

  @Test
  void sortedCollectionsAreCopiedWithoutComparator() {
    var set = new TreeSet<>(new TransientFieldComparator());
    var map = new TreeMap<Bean, String>(new TransientFieldComparator());
    for (String name : List.of("a", "b", "c")) {
      var bean = new Bean(name, null);
      bean.transientText = name;
      set.add(bean);
      map.put(bean, name);
    }

    assertThat(values.toStoredForm(set)).isInstanceOf(CopyTemplate.class);
    assertThat(copy(set)).hasSize(3);
    assertThat(values.toStoredForm(map)).isInstanceOf(CopyTemplate.class);
    assertThat(copy(map).values()).containsExactly("a", "b", "c");
  }

  record Resolved(int n) implements Serializable {
    private Object readResolve() {
      return "resolved";
    }
  }

  public static final class External implements Externalizable {
    String state = "constructed";

    @Override
    public void writeExternal(ObjectOutput out) {}

    @Override
    public void readExternal(ObjectInput in) {
      state += " and read";
    }
  }

  static final class Custom extends HashMap<String, String> {
    int extra;
  }

  @Test
  void serializationHooksAreInvoked() {
    var custom = new Custom();
    custom.extra = 3;

    assertThat(this.<Object>copy(new Resolved(1))).isEqualTo("resolved");
    assertThat(copy(new External()).state).isEqualTo("constructed and read");
    assertThat(copy(custom).extra).isEqualTo(3);
  }

  static class NoDefaultConstructor {
    NoDefaultConstructor(int unused) {}
  }

  static final class Derived extends NoDefaultConstructor implements Serializable {
    Derived() {
      super(0);
    }
  }

  @Test
  void uncopyableValueIsRejectedOnWrite() {
    assertThatThrownBy(() -> values.toStoredForm(new Pair(1, "a", new Object())))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("java.lang.Object is a JDK class that is not Serializable");
  }

  @Test
  void baseClassNeedsNoDefaultConstructor() {
    assertThat(copy(List.of(new Derived(), new Date(1))).getFirst()).isInstanceOf(Derived.class);
  }

  private static Bean createChain(int length) {
    Bean chain = null;
    for (int i = 0; i < length; i++) {
      chain = new Bean("link", chain);
    }
    return chain;
  }

  @Test
  void depthIsLimited() throws Exception {
    Bean allowed = createChain(DepthLimit.MAX_DEPTH - 2);
    assertThat(values.toStoredForm(allowed)).isInstanceOf(CopyTemplate.class);
    assertThat(CodecFixtures.decode(values, values.encode(allowed))).isInstanceOf(Bean.class);

    for (Bean tooDeep : List.of(createChain(DepthLimit.MAX_DEPTH + 2), createChain(200_000))) {
      assertThatThrownBy(() -> values.toStoredForm(tooDeep))
          .isInstanceOf(CacheException.class)
          .hasMessageContaining("maximum depth of 512");
      assertThatThrownBy(() -> values.encode(tooDeep))
          .isInstanceOf(CacheException.class)
          .hasMessageContaining("maximum depth of 512");
    }
  }
}
