package dev.picket.internal.json;

import static dev.picket.internal.json.JsonSamples.ALLOW_PACKAGE;
import static dev.picket.internal.json.JsonSamples.createConverter;
import static dev.picket.internal.json.JsonSamples.decodeJson;
import static dev.picket.internal.json.JsonSamples.encodeJson;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.google.common.collect.ImmutableList;
import dev.picket.internal.codec.CodecFixtures;
import dev.picket.internal.copy.ValueConverter;
import dev.picket.internal.copy.ValueTooLargeException;
import dev.picket.internal.json.JsonSamples.Line;
import dev.picket.internal.json.JsonSamples.Status;
import dev.picket.internal.serial.UndecodableException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Values that the JSON codec rejects when they are written, and rows that are misses. */
@SuppressWarnings("UnusedVariable")
class JsonRejectionTest {
  private static final AtomicBoolean IS_UNLISTED_INITIALIZED = new AtomicBoolean();

  private final ValueConverter values =
      createConverter(Object.class, ALLOW_PACKAGE + ";com.google.**");

  record Holder(Object content) {}

  record Names(List<String> names) {}

  record Doubling(int count) {
    Doubling {
      count *= 2;
    }
  }

  static class Base {
    int count;
  }

  @SuppressWarnings("HidingField")
  static final class Hiding extends Base {
    int count;
  }

  static final class Singleton {
    static final Singleton INSTANCE = new Singleton();
  }

  static final class Unlisted {
    static {
      IS_UNLISTED_INITIALIZED.set(true);
    }
  }

  enum UnlistedEnum {
    A;

    static {
      IS_UNLISTED_INITIALIZED.set(true);
    }
  }

  @SuppressWarnings({"unchecked", "rawtypes"})
  static Stream<Arguments> createUnsupportedValues() {
    var cycle = new ArrayList<Object>();
    cycle.add(new Holder(cycle));
    return Stream.of(
        arguments(new Holder(new AtomicLong()), "AtomicLong, a JDK class"),
        arguments(new Holder(new Object()), "in the field content of " + Holder.class.getName()),
        arguments(new Holder((Runnable) () -> {}), "lambda"),
        arguments(new Holder(cycle), "cycle"),
        arguments(ImmutableList.of(1, 2), "serialization hook"),
        arguments(new IllegalStateException(), "a JDK class"),
        arguments(new TreeSet<String>(Comparator.reverseOrder()), "comparator"),
        arguments(
            Collections.unmodifiableMap(new TreeMap<>(String.CASE_INSENSITIVE_ORDER)),
            "comparator"),
        arguments(new LinkedHashMap<>(1, 1, true), "access order"),
        arguments(Map.of(new Base(), 1), "a map key without equals"),
        arguments(EnumSet.noneOf(Status.class), "declares its enum class"),
        arguments(Locale.of("not a language"), "unequal object"),
        arguments(BigInteger.TEN.pow(10_000), "more than 10000 characters"),
        arguments(new Names((List) List.of(1)), "java.lang.Integer where a java.lang.String"),
        arguments(new Doubling(1), "changes components"),
        arguments(new Hiding(), "two fields named count"),
        arguments(Singleton.INSTANCE, "static constant"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("createUnsupportedValues")
  void valueThatWouldChangeIsRejected(Object value, String expectedMessage) {
    assertThatThrownBy(() -> values.encodeAndCopy(value))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining(expectedMessage);
    assertThatThrownBy(() -> values.toStoredForm(value)).hasMessageContaining(expectedMessage);
  }

  @Test
  void undeclaredClassIsRejectedUnlessAllowed() {
    assertThatThrownBy(() -> createConverter(Object.class).encode(List.of(new Base())))
        .hasMessageContainingAll(
            Base.class.getName(), "picket.serial-filter", "dev.picket.internal.json.**");
    assertThatThrownBy(() ->
            createConverter(Holder.class, "serial-filter=other.**").encode(new Holder(new Base[0])))
        .hasMessageContaining("does not allow " + Base.class.getName());
  }

  @Test
  void rowCannotInitializeClassThatIsNotAllowed() {
    ValueConverter restricted = createConverter(Object.class);
    String prefix = getClass().getName();
    for (String json :
        List.of(
            "{\"@type\":\"%s$Unlisted\"}".formatted(prefix),
            "{\"@declared\":\"%s$Unlisted\"}".formatted(prefix),
            "{\"@type\":\"%s$UnlistedEnum\",\"@value\":\"A\"}".formatted(prefix))) {
      assertThatThrownBy(() -> decodeJson(restricted, json))
          .isInstanceOf(UndecodableException.class)
          .hasMessageContaining("does not allow");
    }
    assertThat(IS_UNLISTED_INITIALIZED).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "null",
        "1 2",
        "[1",
        "{}",
        "1.5",
        "3000000000",
        "{'@type':1}",
        "{'@type':'no.Such'}",
        "{'@type':'java.lang.ProcessBuilder'}",
        "{'@type':'Long'}",
        "{'@type':'Long','@value':'1'}",
        "{'@type':'Long','@value':1,'x':2}",
        "{'@type':'Byte','@value':200}",
        "{'@type':'Float','@value':0.123456789012}",
        "{'@type':'Double','@value':1}",
        "{'@type':'Character','@value':'ab'}",
        "{'@type':'[I','@value':[null]}",
        "{'@type':'HashSet','@value':[1,1]}",
        "{'@type':'HashMap','@value':{'a':1,'a':2}}",
        "{'@type':'HashMap','@value':[[1]]}",
        "{'@type':'Optional','@value':[1,2]}",
        "{'@type':'java.time.DayOfWeek','@value':'SOMEDAY'}"
      })
  void malformedRowIsMiss(String json) {
    assertThatThrownBy(() -> decodeJson(values, json.replace('\'', '"')))
        .isInstanceOf(UndecodableException.class);
  }

  @Test
  void deeplyNestedRowIsMiss() {
    String nested = "[".repeat(100_000) + "]".repeat(100_000);

    assertThatThrownBy(() -> decodeJson(values, nested)).hasMessageContaining("maximum depth");
    assertThatThrownBy(() ->
            decodeJson(createConverter(Line.class), "{\"@declared\":\"\",\"x\":" + nested + "}"))
        .hasMessageContaining("nesting depth");
  }

  @Test
  void sharedReferencesCannotExpandPastSizeLimit() {
    Object value = "x".repeat(100);
    for (int i = 0; i < 60; i++) {
      value = List.of(value, value);
    }
    Object tree = value;
    assertThatThrownBy(() -> values.encodeAndCopy(tree))
        .isInstanceOf(ValueTooLargeException.class)
        .hasMessageContaining("exceeds the limit");
  }

  @Test
  void corruptedRowIsValueOrMiss() {
    var random = new Random(18);
    byte[] json = encodeJson(values, JsonSamples.createAll()).getBytes(UTF_8);
    int missCount = 0;
    for (int i = 0; i < 500; i++) {
      byte[] frame = CodecFixtures.createFrame("json", CodecFixtures.corruptBytes(json, random), 0);
      try {
        assertThat(CodecFixtures.decode(values, frame)).isInstanceOf(List.class);
      } catch (UndecodableException _) {
        missCount++;
      }
    }
    assertThat(missCount).isGreaterThan(400);
  }
}
