package dev.picket.internal.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.internal.codec.CodecFixtures;
import dev.picket.internal.codec.GraphText;
import dev.picket.internal.serial.ClassFilter;
import dev.picket.internal.serial.ClassResolver;
import dev.picket.internal.serial.JavaSerialization;
import dev.picket.internal.serial.PojoDescriptor;
import dev.picket.internal.serial.PojoDescriptors;
import dev.picket.internal.serial.SerialFieldReader;
import dev.picket.internal.serial.UndecodableException;
import java.io.InputStream;
import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Copying on a JDK that has other private fields, or that denies final field mutation. */
class CopyFallbackTest {
  public static final class Pojo {
    public final int[] counts = {1};
  }

  public static final class SerializableValue implements Serializable {
    private static final long serialVersionUID = 1L;

    public final int[] counts = {1};
  }

  private final PojoDescriptors pojoDescriptors = new PojoDescriptors();

  private ValueConverter createConverter(JdkCopyPlans jdkPlans) {
    var classes = new ClassResolver(CodecFixtures.LOADER, new ClassFilter(""));
    var codec = new JavaSerialization(classes, pojoDescriptors);
    return new ValueConverter(codec, CodecFixtures.LOADER, jdkPlans);
  }

  static Stream<Object> listValuesWithPrivateJdkFields() {
    var element = new int[] {1};
    var accessOrdered = new LinkedHashMap<String, Object>(4, 0.75f, true);
    accessOrdered.put("key", element);
    return Stream.of(
        accessOrdered,
        List.of(element, element, element),
        Stream.of(element, null).toList(),
        Arrays.asList(element, element),
        Collections.unmodifiableList(new ArrayList<>(List.of(element))),
        Collections.unmodifiableMap(new HashMap<>(Map.of("key", element))));
  }

  @ParameterizedTest
  @MethodSource("listValuesWithPrivateJdkFields")
  void missingJdkFieldSelectsSerialization(Object value) {
    ValueConverter converter = createConverter(new JdkCopyPlans(name -> name + "Renamed"));
    Object storedValue = converter.toStoredForm(value);

    assertThat(createConverter(JdkCopyPlans.INSTANCE).toStoredForm(value))
        .isInstanceOf(CopyTemplate.class);
    assertThat(storedValue).isInstanceOf(ValueSnapshot.class).isNotInstanceOf(CopyTemplate.class);
    assertThat(new GraphText(ValueConverter.toUserValue(storedValue)))
        .hasToString(new GraphText(value).toString());
    assertThat(converter.toStoredForm(new ArrayList<>())).isInstanceOf(CopyTemplate.class);
  }

  @Test
  void jdkFieldThatIsTransientOrHasAnotherMeaningHasNoReader() {
    var sample = new LinkedHashMap<>(4, 0.75f, true);

    assertThat(SerialFieldReader.find(sample, "accessOrder", true)).isPresent();
    assertThat(SerialFieldReader.find(sample, "accessOrder", false)).isEmpty();
    assertThat(SerialFieldReader.find(sample, "size", 0)).isEmpty();
  }

  /**
   * Reflection can never write the final fields of a hidden class, as JEP 500 specifies for all.
   */
  @Test
  void serializableClassWithUnwritableFinalFieldIsCopiedBySerialization() throws Exception {
    Class<?> type;
    try (InputStream in =
        getClass().getResourceAsStream("CopyFallbackTest$SerializableValue.class")) {
      type = MethodHandles.lookup().defineHiddenClass(in.readAllBytes(), true).lookupClass();
    }
    Object value = type.getConstructor().newInstance();
    var counts = (int[]) type.getField("counts").get(value);
    counts[0] = 7;

    Object storedValue = createConverter(JdkCopyPlans.INSTANCE).toStoredForm(value);

    assertThat(storedValue).isInstanceOf(ValueSnapshot.class).isNotInstanceOf(CopyTemplate.class);
    assertThat((int[]) type.getField("counts").get(ValueConverter.toUserValue(storedValue)))
        .containsExactly(7)
        .isNotSameAs(counts);
  }

  @Test
  void pojoWithUnwritableFinalFieldIsRejectedWithCause() throws Exception {
    byte[] bytes = CodecFixtures.createCodecs().getValueConverter().encode(new Pojo());
    // A public field stays readable, and a write throws IllegalAccessException as under JEP 500.
    var descriptor = (PojoDescriptor.OfFields) pojoDescriptors.findDescriptor(Pojo.class);
    descriptor.fields().forEach(field -> field.setAccessible(false));
    ValueConverter converter = createConverter(JdkCopyPlans.INSTANCE);
    String[] expected = {
      "final field counts of " + Pojo.class.getName(), "--enable-final-field-mutation"
    };

    for (UnaryOperator<Object> write :
        List.<UnaryOperator<Object>>of(converter::toStoredForm, converter::encode)) {
      assertThatThrownBy(() -> write.apply(new Pojo()))
          .isInstanceOf(CacheException.class)
          .hasMessageContainingAll(expected);
    }
    assertThatThrownBy(() -> CodecFixtures.decode(converter, bytes))
        .isInstanceOf(UndecodableException.class)
        .hasMessageContainingAll(expected);
  }
}
