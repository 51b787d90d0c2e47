package dev.picket.internal.serial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.internal.codec.CodecFixtures;
import dev.picket.internal.codec.GraphText;
import dev.picket.internal.copy.CopyTemplate;
import dev.picket.internal.copy.ValueConverter;
import dev.picket.internal.store.Codecs;
import java.io.Serializable;
import java.nio.file.Path;
import java.time.Instant;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Classes that are not serializable. */
@SuppressWarnings({"UnusedVariable", "ArrayRecordComponent"}) // Fields are read by reflection.
class PojoValuesTest {
  record Box(Object content) {}

  record Primitives(boolean z, byte b, short s, char c, int i, long j, float f, double d) {}

  record Defensive(List<String> names, int[] counts) {
    Defensive {
      names = List.copyOf(names);
      counts = counts.clone();
    }
  }

  record Scaled(long cents, int[] counts) {
    Scaled {
      cents *= 100;
    }
  }

  static class Base {
    long id = 7;
  }

  static final class Bean extends Base {
    @SuppressWarnings("HidingField")
    final String id;

    transient List<String> notes = new ArrayList<>(List.of("note"));
    Object link;

    Bean(String id, Object link) {
      this.id = id;
      this.link = link;
    }
  }

  static final class SerializableSubclass extends Base implements Serializable {
    private static final long serialVersionUID = 1L;

    SerializableSubclass(long id) {
      this.id = id;
    }
  }

  record SerialBox(Bean content) implements Serializable {}

  static final class Status {
    static final Status OPEN = new Status();
    int uses;
  }

  static final class Resource implements AutoCloseable {
    @Override
    public void close() {}
  }

  static final class CustomList extends AbstractList<String> {
    @Override
    public String get(int index) {
      throw new IndexOutOfBoundsException(index);
    }

    @Override
    public int size() {
      return 0;
    }
  }

  /** Its hash code depends on a field that is set after {@code group}. */
  static final class Member {
    final Set<Member> group = new HashSet<>();
    List<String> names = new ArrayList<>(List.of("name"));

    @Override
    public boolean equals(Object other) {
      return other instanceof Member that && Objects.equals(names, that.names);
    }

    @Override
    public int hashCode() {
      return Objects.hashCode(names);
    }
  }

  static final class WithTransientResource {
    String name = "name";
    transient Resource resource = new Resource();
  }

  private final ValueConverter values = createConverter(CodecFixtures.LOADER, "");

  @TempDir Path directory;

  private static ValueConverter createConverter(ClassLoader loader, String filter) {
    return new Codecs(loader, null, List.of(), filter).getValueConverter();
  }

  private static Bean createParent(Function<Bean, Object> link) {
    var parent = new Bean("parent", null);
    parent.link = link.apply(parent);
    return parent;
  }

  static Stream<Object> listSupportedValues() {
    var shared = new Bean("shared", null);
    return Stream.of(
        new Box(null),
        new Primitives(true, (byte) -1, (short) -2, '\uD800', -3, Long.MIN_VALUE, Float.NaN, -0.0),
        new Defensive(List.of("a"), new int[] {1}),
        new Bean("bean", new Box(Instant.EPOCH)),
        new SerializableSubclass(42),
        new SerialBox(shared),
        new Box(new Bean[] {shared, null, shared}),
        new Box(Map.of("k", List.of(shared, new Box(shared)))),
        new LinkedHashSet<>(List.of(new Box(2), new Box(1))),
        List.of(Optional.of(new Box("x")), Optional.empty(), Map.entry("k", shared)),
        List.of(OptionalInt.of(1), OptionalLong.of(2), OptionalDouble.of(3), OptionalInt.empty()),
        new CustomList(),
        createParent(parent -> parent),
        createParent(parent -> new ArrayList<>(List.of(parent))),
        createParent(parent -> new Bean[] {parent}),
        createParent(SerialBox::new),
        createParent(parent -> new HashSet<>(Set.of(new Box(parent)))),
        createParent(parent -> List.of(new Bean("a", parent), new Box(parent))),
        createParent(parent -> new HashMap<>(Map.of("a", new Bean("a", parent)))),
        List.of(createParent(parent -> new Box(parent)), Set.of(new Box(1))));
  }

  @ParameterizedTest
  @MethodSource("listSupportedValues")
  void preservesObjectGraph(Object value) throws Exception {
    String graph = new GraphText(value).toString();

    assertThat(new GraphText(CodecFixtures.decode(values, values.encode(value))))
        .hasToString(graph);
    assertThat(new GraphText(ValueConverter.toUserValue(values.toStoredForm(value))))
        .hasToString(graph);
  }

  static Stream<Arguments> listUnsupportedValues() {
    Supplier<String> lambda = () -> "";
    var list = new ArrayList<Object>();
    var record = new Box(list);
    list.add(new Box(record));
    var member = new Member();
    member.group.add(member);
    return Stream.of(
        Arguments.of(lambda, "is a lambda"),
        Arguments.of(new Base() {}, "anonymous class"),
        Arguments.of(new Resource(), "is AutoCloseable"),
        Arguments.of(new Object(), "java.lang.Object is a JDK class"),
        Arguments.of(new IdentityHashMap<>().keySet(), "in field link of"),
        Arguments.of(new Scaled(1, new int[0]), "changes components"),
        Arguments.of(record, "is on a cycle"),
        Arguments.of(member, "a set or map"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("listUnsupportedValues")
  void rejectsUnsupportedValue(Object child, String reason) {
    var value = new Bean("holder", child);

    assertThatThrownBy(() -> values.encode(value))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining(reason);
    assertThatThrownBy(() -> values.toStoredForm(value))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining(reason);
  }

  @Test
  void constantKeepsItsIdentity() throws Exception {
    var value = new Box(Status.OPEN);

    assertThat(CodecFixtures.decode(values, values.encode(value))).isEqualTo(value);
    assertThat(ValueConverter.toUserValue(values.toStoredForm(value))).isEqualTo(value);
    assertThat(CodecFixtures.decode(values, values.encode(new Status()))).isNotSameAs(Status.OPEN);
  }

  @Test
  void immutablePojoIsSharedAndMutablePojoUsesTemplate() {
    var immutable = new Box(List.of("a"));
    var bean = new Bean("bean", null);
    Object storedValue = values.toStoredForm(bean);
    bean.notes.clear();

    assertThat(values.toStoredForm(immutable)).isSameAs(immutable);
    assertThat(storedValue).isInstanceOf(CopyTemplate.class);
    assertThat(((Bean) ValueConverter.toUserValue(storedValue)).notes).containsExactly("note");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          class App { int a; } | class App { int a; int b; }
          class App { int a; } | class App { int b; }
          class App { List<String> a; } | class App { List<Long> a; }
          class App { int a; } | class App implements Serializable { int a; }
          class App { int a; } | record App(int a) {}
          record App(int a, int b) { public App() { this(1, 2); } } | record App(int b, int a) {}
          class App extends B implements Serializable {} class B {} \
          | class App extends B implements Serializable {} class B { int a; }
          class App extends B implements Serializable {} class B { transient int a; } \
          | class App extends B implements Serializable {} class B { int a; }
          """)
  void changedClassIsRejected(String before, String after) throws Exception {
    String prefix = "import java.io.*; import java.util.*; public ";
    try (var first = CodecFixtures.compileRelease(directory, prefix + before);
        var second = CodecFixtures.compileRelease(directory, prefix + after)) {
      byte[] bytes =
          createConverter(first, "").encode(first.loadClass("App").getConstructor().newInstance());

      assertThatThrownBy(() -> CodecFixtures.decode(createConverter(second, ""), bytes))
          .isInstanceOf(UndecodableException.class)
          .hasMessageContaining("App has changed");
    }
  }

  @Test
  void filterAppliesToPojosButNotToProxyClasses() throws Exception {
    ValueConverter boxesOnly =
        createConverter(CodecFixtures.LOADER, Box.class.getName() + ";java.base/*;!*");
    byte[] bean = values.encode(new Box(new Bean("bean", null)));

    assertThat(CodecFixtures.decode(boxesOnly, values.encode(new Box("a"))))
        .isEqualTo(new Box("a"));
    assertThatThrownBy(() -> CodecFixtures.decode(boxesOnly, bean))
        .hasMessageContaining("picket.serial-filter rejects");
  }

  @Test
  void unsupportedValueInTransientFieldIsDropped() throws Exception {
    var value = new WithTransientResource();
    for (Object copy :
        List.of(
            ValueConverter.toUserValue(values.toStoredForm(value)),
            CodecFixtures.decode(values, values.encode(value)))) {
      assertThat(((WithTransientResource) copy).name).isEqualTo("name");
      assertThat(((WithTransientResource) copy).resource).isNull();
    }
  }

  @Test
  void codecNamePlainSelectsTheDefaultCodec() {
    ValueConverter named =
        new Codecs(CodecFixtures.LOADER, "plain", List.of(), "").getValueConverter();

    assertThat(named.encode(new Box("a"))).isEqualTo(values.encode(new Box("a")));
  }
}
