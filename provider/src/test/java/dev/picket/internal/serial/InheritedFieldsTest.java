package dev.picket.internal.serial;

import static dev.picket.internal.codec.CodecFixtures.createCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.internal.codec.CodecFixtures;
import dev.picket.internal.copy.CopyTemplate;
import dev.picket.internal.copy.ValueConverter;
import java.io.ByteArrayOutputStream;
import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Serializable classes whose base class is not serializable. */
@SuppressWarnings({"UnusedVariable", "UnusedMethod", "serial"}) // Used by reflection.
class InheritedFieldsTest {
  static class Base {
    Long id;
    Object payload;
    List<String> tags = new ArrayList<>();
    transient Object lock = new Object();

    @Override
    public boolean equals(Object other) {
      return other instanceof Base that && id.equals(that.id);
    }

    @Override
    public int hashCode() {
      return id.hashCode();
    }
  }

  static class Entity extends Base implements Serializable {
    final Set<Entity> related = new HashSet<>();
    transient Thread owner;
  }

  static final class DefaultHooks extends Entity {
    transient boolean wasRead;

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      wasRead = true;
    }
  }

  /** Saves an inherited field itself, as the serialization specification recommends. */
  static final class SavingHooks extends Entity {
    private void writeObject(ObjectOutputStream out) throws IOException {
      out.defaultWriteObject();
      out.writeUTF(tags.getFirst());
    }

    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
      in.defaultReadObject();
      tags.add(in.readUTF());
    }
  }

  public static final class External extends Base implements Externalizable {
    @Override
    public void writeExternal(ObjectOutput out) {}

    @Override
    public void readExternal(ObjectInput in) {}
  }

  static final class Resolving extends Entity {
    transient Long resolvedId;

    private Object readResolve() {
      resolvedId = id;
      return this;
    }
  }

  static final class Replaced extends Base implements Serializable {
    private Object writeReplace() {
      return new SerialForm(id, tags);
    }
  }

  record SerialForm(Long id, List<String> tags) implements Serializable {
    private Object readResolve() {
      var value = new Replaced();
      value.id = id;
      value.tags = tags;
      return value;
    }
  }

  static final class Buffer extends ByteArrayOutputStream implements Serializable {}

  private final ValueConverter values = CodecFixtures.createCodecs().getValueConverter();

  private static <T extends Base> T populate(T value, long id, Object payload) {
    value.id = id;
    value.payload = payload;
    value.tags.add("tag");
    return value;
  }

  static Stream<Base> listSupportedValues() {
    return Stream.of(
            new Entity(), new DefaultHooks(), new SavingHooks(), new External(), new Resolving())
        .map(value -> populate(value, 7, List.of("payload")));
  }

  @ParameterizedTest
  @MethodSource("listSupportedValues")
  void preservesInheritedFields(Base value) throws Exception {
    for (List<Base> pair : createCopies(values, List.of(value, value))) {
      Base copy = pair.getFirst();
      assertThat(copy).hasSameClassAs(value).isNotSameAs(value).isSameAs(pair.getLast());
      assertThat(copy.id).isEqualTo(7);
      assertThat(copy.payload).isEqualTo(List.of("payload"));
      assertThat(copy.tags).containsExactly("tag").isNotSameAs(value.tags);
      assertThat(copy.lock).isNotNull().isNotSameAs(value.lock);
    }
    assertThat(createCopies(values, new HashSet<>(Set.of(value))))
        .allMatch(set -> set.contains(value));
  }

  @Test
  void runsHooksAndResetsTransientFields() throws Exception {
    var entity = populate(new Entity(), 1, null);
    entity.owner = Thread.currentThread();

    assertThat(createCopies(values, entity)).allMatch(copy -> copy.owner == null);
    assertThat(createCopies(values, populate(new DefaultHooks(), 1, null)))
        .allMatch(copy -> copy.wasRead);
    assertThat(createCopies(values, populate(new Resolving(), 1, null)))
        .allMatch(copy -> copy.resolvedId == 1);
    assertThat(values.toStoredForm(entity)).isInstanceOf(CopyTemplate.class);
  }

  @Test
  void preservesBidirectionalSetsThatHashAnInheritedField() throws Exception {
    var author = populate(new Entity(), 1, null);
    var book = populate(new Entity(), 2, author);
    author.related.add(book);
    book.related.add(author);

    for (Entity copy : createCopies(values, author)) {
      Entity bookCopy = copy.related.iterator().next();
      assertThat(copy.related.contains(book)).isTrue();
      assertThat(bookCopy.related.contains(author)).isTrue();
      assertThat(bookCopy.payload).isSameAs(copy);
    }
  }

  @Test
  void acceptsWriteReplaceThatPreservesInheritedFields() throws Exception {
    for (List<Replaced> copy : createCopies(values, List.of(populate(new Replaced(), 7, null)))) {
      assertThat(copy.getFirst().id).isEqualTo(7);
      assertThat(copy.getFirst().tags).containsExactly("tag");
    }
  }

  static Stream<Arguments> listUnsupportedValues() {
    return Stream.of(
        Arguments.of(
            populate(new Replaced(), 7, "lost"), "field payload of " + Base.class.getName()),
        Arguments.of(
            populate(new Entity(), 7, new Object()), "field payload of " + Base.class.getName()),
        Arguments.of(
            populate(new DefaultHooks(), 7, new Object()),
            "field payload of " + Base.class.getName()),
        Arguments.of(new Buffer(), "field buf of java.io.ByteArrayOutputStream"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("listUnsupportedValues")
  void rejectsValueThatWouldLoseField(Object element, String expectedMessage) {
    var value = new ArrayList<>(List.of(element));

    assertThatThrownBy(() -> values.toStoredForm(value))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining(expectedMessage);
    assertThatThrownBy(() -> values.encode(value))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining(expectedMessage);
  }
}
