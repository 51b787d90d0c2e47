package dev.picket.internal.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.picket.ValueCodec;
import dev.picket.internal.codec.CodecFixtures;
import dev.picket.internal.codec.RandomGraph;
import dev.picket.internal.codec.RandomGraph.Pair;
import dev.picket.internal.serial.UndecodableException;
import dev.picket.internal.store.Codecs;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.rmi.RemoteException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import javax.cache.CacheException;
import javax.management.BadAttributeValueExpException;
import javax.naming.LinkRef;
import javax.naming.NameNotFoundException;
import javax.naming.Reference;
import javax.naming.ldap.LdapName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueConverterTest {
  private final ValueConverter values = CodecFixtures.createCodecs().getValueConverter();

  @TempDir Path directory;

  private static ValueConverter createFilteredConverter(String pattern) {
    return new Codecs(CodecFixtures.LOADER, null, List.of(), pattern).getValueConverter();
  }

  private static Object newApp(ClassLoader loader) throws ReflectiveOperationException {
    return loader.loadClass("App").getConstructor().newInstance();
  }

  @Test
  void encodingDoesNotDependOnEarlierValues() throws Exception {
    var simple = new ArrayList<Object>(List.of("text", new ArrayList<>(List.of(1, 2))));
    // The first encode verifies by decoding; later ones skip that for a simple value.
    byte[] first = values.encodeAndCopy(simple).bytes();
    for (int seed = 0; seed < 200; seed++) {
      assertThat(values.encodeAndCopy(simple).bytes()).isEqualTo(first);
      Object graph = RandomGraph.of(seed);
      assertThat(values.encodeAndCopy(graph).bytes())
          .as("seed %d", seed)
          .isEqualTo(CodecFixtures.createCodecs().getValueConverter().encode(graph));
      values.encode("text");
      assertThatThrownBy(() -> values.encode(new ArrayList<>(List.of("text", new Object()))))
          .hasMessageContaining("not Serializable");
    }
  }

  private static final class StreamRetainingValue implements Serializable {
    private static final long serialVersionUID = 1;

    transient ObjectOutputStream stream;

    private void writeObject(ObjectOutputStream out) throws IOException {
      stream = out;
      out.defaultWriteObject();
    }
  }

  @Test
  void streamRetainedByValueIsNotReused() throws Exception {
    byte[] expected = values.encode("text");
    var retaining = new StreamRetainingValue();
    values.encode(retaining);
    retaining.stream.writeObject("text");

    assertThat(values.encode("text")).isEqualTo(expected);
  }

  @Test
  void decodesAtOffset() throws Exception {
    byte[] encoded = values.encode("text");
    byte[] row = new byte[encoded.length + 5];
    System.arraycopy(encoded, 0, row, 3, encoded.length);

    assertThat(values.decode(row, 3, encoded.length)).isEqualTo("text");
  }

  @Test
  void checksumDetectsCorruptionAndTruncation() {
    byte[] encoded = values.encode(new Pair(1, "a", null));
    for (int i = 0; i < encoded.length; i++) {
      byte[] corrupted = encoded.clone();
      corrupted[i] ^= 1;
      int length = i;
      assertThatThrownBy(() -> CodecFixtures.decode(values, corrupted))
          .hasMessageContaining("corrupt");
      assertThatThrownBy(() -> values.decode(encoded, 0, length)).hasMessageContaining("corrupt");
    }
  }

  @Test
  void sizeIsLimited() throws Exception {
    byte[] largestValue = new byte[ValueConverter.MAX_BYTES - 64];
    assertThat((byte[]) CodecFixtures.decode(values, values.encode(largestValue)))
        .hasSameSizeAs(largestValue);

    assertThatThrownBy(() -> values.encode(new byte[ValueConverter.MAX_BYTES]))
        .isInstanceOf(CacheException.class)
        .hasMessageContainingAll("byte[]", "limit of 12582912 bytes");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          class App extends Base { ID int a; }             | class App extends Base { ID int a, b; }
          class App extends Base { ID int a, b; }          | class App extends Base { ID int a; }
          class App extends Base { ID List<Long> a; }      | class App extends Base { ID List<String> a; }
          class App extends Base { ID }                    | class App extends Wider { ID }
          record App(int a) implements Serializable { public App() { this(1); } } | record App(int b) implements Serializable { public App() { this(1); } }
          """)
  void classWithChangedFieldsIsUndecodable(String before, String after) throws Exception {
    try (var first = CodecFixtures.compileRelease(directory, createSource(before));
        var second = CodecFixtures.compileRelease(directory, createSource(after))) {
      byte[] bytes = CodecFixtures.createCodecs(first).getValueConverter().encode(newApp(first));

      assertThatThrownBy(() ->
              CodecFixtures.decode(CodecFixtures.createCodecs(second).getValueConverter(), bytes))
          .isInstanceOf(UndecodableException.class)
          .hasMessageContaining("App has changed");
    }
  }

  @Test
  void classWithSameFieldsIsLoadedByManagerLoader() throws Exception {
    try (var first =
            CodecFixtures.compileRelease(
                directory, createSource("class App extends Base { ID int a; }"));
        var second =
            CodecFixtures.compileRelease(
                directory, createSource("class App extends Base { ID int a; void m() {} }"))) {
      byte[] bytes = CodecFixtures.createCodecs(first).getValueConverter().encode(newApp(first));

      assertThat(
              CodecFixtures.decode(CodecFixtures.createCodecs(second).getValueConverter(), bytes))
          .isInstanceOf(second.loadClass("App"));
      assertThatThrownBy(() -> CodecFixtures.decode(values, bytes))
          .isInstanceOf(UndecodableException.class)
          .hasMessageContaining("does not find App");
    }
  }

  private static String createSource(String app) {
    return """
    import java.io.*; import java.util.*;
    public %s
    class Base implements Serializable { ID }
    class Wider extends Base { ID int added; }
    """
        .formatted(app)
        .replace("ID", "static final long serialVersionUID = 1;");
  }

  @Test
  void releasingCodecsFreesClassLoader() throws Exception {
    WeakReference<ClassLoader> loader = useAndReleaseLoader();

    await()
        .until(() -> {
          System.gc();
          return loader.get() == null;
        });
  }

  private WeakReference<ClassLoader> useAndReleaseLoader() throws Exception {
    // Avoids serialization, because the JDK's soft caches retain a class until memory is low.
    String app =
        """
        class App extends Base { int a = 1; Date b = new Date(0);
          public boolean equals(Object o) { return o instanceof App x && a == x.a; }
          public int hashCode() { return 0; } }
        """;
    try (var loader = CodecFixtures.compileRelease(directory, createSource(app))) {
      Codecs codecs = CodecFixtures.createCodecs(loader);
      Object object = newApp(loader);
      assertThat(ValueConverter.toUserValue(codecs.getValueConverter().toStoredForm(object)))
          .isEqualTo(object);
      assertThat(codecs.getValueConverter().weigh(object)).isPositive();
      assertThat(codecs.getKeyCodec().decode(codecs.getKeyCodec().encode(object)))
          .isEqualTo(object);
      return new WeakReference<>(loader);
    }
  }

  @Test
  void gadgetIsRejectedUnlessAllowedByFullName() throws Exception {
    var gadget = new BadAttributeValueExpException("harmless");
    ValueConverter lenient = createFilteredConverter(gadget.getClass().getName());
    byte[] bytes = lenient.encode(gadget);
    assertThat(CodecFixtures.decode(lenient, bytes)).hasSameClassAs(gadget);

    for (ValueConverter strict : List.of(values, createFilteredConverter("javax.**"))) {
      assertThatThrownBy(() -> strict.encode(List.of(gadget)))
          .isInstanceOf(CacheException.class)
          .hasMessageContainingAll(gadget.getClass().getName(), "picket.serial-filter");
      assertThatThrownBy(() -> CodecFixtures.decode(strict, bytes))
          .isInstanceOf(UndecodableException.class)
          .hasMessageContaining("default filter");
    }
  }

  @Test
  void filterAcceptsDataClassesFromPackagesWithGadgets() throws Exception {
    var pair = new Pair(1, "a", new LdapName("cn=Ada,o=Acme"));
    var failure = new IOException(new RemoteException("remote", new NameNotFoundException("name")));

    assertThat(CodecFixtures.decode(values, values.encode(pair))).isEqualTo(pair);
    assertThat((Throwable) CodecFixtures.decode(values, values.encode(failure)))
        .hasCauseInstanceOf(RemoteException.class)
        .hasRootCauseMessage("name");
  }

  @Test
  @SuppressWarnings("BanJNDI") // The objects are only encoded.
  void filterRejectsSubtypesOfGadgets() {
    for (Object gadget : List.of(new Reference("name"), new LinkRef("name"))) {
      assertThatThrownBy(() -> values.encode(gadget))
          .hasMessageContainingAll("default filter", gadget.getClass().getName());
    }
  }

  @Test
  void configuredFilterPatternApplies() {
    var pair = new Pair(1, "a", new int[10]);
    byte[] bytes = values.encode(pair);
    for (String pattern : List.of("java.base/*;!*", "maxarray=9")) {
      assertThatThrownBy(() -> createFilteredConverter(pattern).encode(pair))
          .hasMessageContaining("picket.serial-filter");
      assertThatThrownBy(() -> CodecFixtures.decode(createFilteredConverter(pattern), bytes))
          .isInstanceOf(UndecodableException.class);
    }
    assertThat(createFilteredConverter("dev.picket.**;java.base/*;!*").encode(pair))
        .isEqualTo(bytes);
  }

  @Test
  void errorNamesInvalidSetting() {
    assertThatThrownBy(() -> new Codecs(CodecFixtures.LOADER, "no.Such", List.of(), ""))
        .isInstanceOf(CacheException.class)
        .hasMessageContainingAll("picket.value-codec", "no.Such");
    assertThatThrownBy(
            () -> new Codecs(CodecFixtures.LOADER, null, List.of("java.lang.String"), ""))
        .isInstanceOf(CacheException.class)
        .hasMessageContainingAll("picket.key-encoders", "java.lang.String");
  }

  public static final class TextCodec implements ValueCodec {
    @Override
    public void encode(Object value, OutputStream out) throws IOException {
      out.write(value.toString().getBytes(UTF_8));
    }

    @Override
    public Object decode(byte[] bytes, ClassLoader loader) {
      String text = new String(bytes, UTF_8);
      bytes[0] = '!';
      return new ArrayList<>(List.of(text));
    }
  }

  @Test
  void customCodecCreatesCopiesAndRejectsRowsOfOtherCodec() throws Exception {
    ValueConverter custom =
        new Codecs(CodecFixtures.LOADER, TextCodec.class.getName(), List.of(), "")
            .getValueConverter();
    Object storedValue = custom.toStoredForm(new ArrayList<>(List.of(1)));

    assertThat(
            List.of(
                ValueConverter.toUserValue(storedValue), ValueConverter.toUserValue(storedValue)))
        .allSatisfy(copy -> assertThat(copy).isEqualTo(List.of("[1]")));
    assertThat(CodecFixtures.decode(custom, custom.encode(Optional.of(1))))
        .hasToString("[Optional[1]]");
    assertThatThrownBy(() -> CodecFixtures.decode(custom, values.encode("text")))
        .hasMessageContaining("another picket.value-codec");
  }

  @SuppressWarnings("UnusedVariable")
  static final class Holder {
    Object content;
    Holder self = this;
  }

  @Test
  void weightIsProportionalToContent() {
    var map = new HashMap<Integer, String>();
    IntStream.range(0, 1000).forEach(i -> map.put(i, i + "x".repeat(100)));
    var holder = new Holder();
    holder.content = Optional.of(new byte[1_000_000]);
    String large = "x".repeat(100_000);

    // An entry has about 32 + 16 + 24 + 120 bytes, and a slot in the table.
    assertThat(values.weigh(map)).isBetween(200_000, 450_000);
    assertThat(values.weigh(values.toStoredForm(map))).isBetween(168_000, 400_000);
    assertThat(values.weigh(holder)).isBetween(1_000_000, 1_001_000);
    assertThat(values.weigh(new Pair(1, large, null))).isBetween(100_000, 201_000);
    assertThat(values.weigh(new ArrayList<>(Collections.nCopies(100, large))))
        .isBetween(100_000, 202_000);
    assertThat(values.weigh(Collections.nCopies(Integer.MAX_VALUE, 1))).isLessThan(100);
  }
}
