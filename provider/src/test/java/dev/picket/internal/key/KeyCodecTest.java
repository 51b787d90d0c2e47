package dev.picket.internal.key;

import static java.time.DayOfWeek.MONDAY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Range;
import dev.picket.KeyEncoder;
import dev.picket.internal.codec.CodecFixtures;
import dev.picket.internal.key.SampleKeys.Entity;
import dev.picket.internal.key.SampleKeys.Point;
import dev.picket.internal.store.Codecs;
import dev.picket.internal.util.Reflection;
import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.IntFunction;
import javax.cache.CacheException;
import javax.naming.ldap.LdapName;
import javax.security.auth.x500.X500Principal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.util.MimeType;

@SuppressWarnings("JavaUtilDate")
class KeyCodecTest {
  private final KeyCodec keys = CodecFixtures.createCodecs().getKeyCodec();

  private void assertRejected(Object key, String... reasons) {
    assertThatThrownBy(() -> keys.computeDigest(key))
        .isInstanceOf(CacheException.class)
        .hasMessageContainingAll(reasons);
  }

  private static void assertSameKey(Object actual, Object expected) {
    assertThat(actual).isEqualTo(expected).hasSameHashCodeAs(expected);
  }

  @Test
  void digestsAreEqualIfAndOnlyIfKeysAreEqual() throws Exception {
    var keysByDigest = new HashMap<Digest, Object>();
    for (List<Object> group : SampleKeys.listGroups()) {
      Object first = group.getFirst();
      for (Object key : group) {
        assertSameKey(key, first);
        assertThat(keys.computeDigest(key)).as("%s", key).isEqualTo(keys.computeDigest(first));
      }
      assertThat(keysByDigest.put(keys.computeDigest(first), first))
          .as("collides with %s", first)
          .isNull();
    }
  }

  @Test
  void copiedAndDecodedKeysEqualTheOriginal() throws Exception {
    for (Object key : SampleKeys.listAll()) {
      assertSameKey(keys.copyKey(key), key);
      assertSameKey(keys.decode(keys.encode(key)), key);
    }
  }

  @Test
  void storedKeyMatchesOnlyEqualKeys() throws Exception {
    List<List<Object>> groups = SampleKeys.listGroups();
    for (List<Object> storedGroup : groups) {
      byte[] stored = keys.encode(storedGroup.getFirst());
      for (List<Object> group : groups) {
        for (Object key : group) {
          assertThat(keys.isStoredKeyOf(stored, key))
              .as("%s and %s", storedGroup.getFirst(), key)
              .isEqualTo(Reflection.isSame(group, storedGroup));
        }
      }
    }
    assertThat(keys.isStoredKeyOf(new byte[] {1, 2}, "a")).isFalse();
  }

  @Test
  void malformedStoredKeyIsRejectedWithProblemAndOffset() {
    assertThatThrownBy(() -> keys.decode(new byte[] {'l', 1, (byte) 0xF1}))
        .hasMessage("invalid stored key: unknown tag 0xf1, before offset 3");
    assertThatThrownBy(() -> keys.decode(new byte[] {'s', 1, '?', 0}))
        .hasMessage("invalid stored key: unknown scalar type id, before offset 3");
    assertThatThrownBy(() -> keys.decode(new byte[] {'l', 100}))
        .hasMessage("invalid stored key: length 100 exceeds the input, before offset 2");
  }

  @Test
  void nestedArraysAreComparedByContent() {
    IntFunction<Object> createKey =
        n ->
            new Point(1, Map.of(new int[] {n}, Optional.of(new byte[1]), "a", Set.of(new long[1])));

    assertThat(keys.isStoredKeyOf(keys.encode(createKey.apply(1)), createKey.apply(1))).isTrue();
    assertThat(keys.areEqual(createKey.apply(1), createKey.apply(2))).isFalse();
  }

  @Test
  void digestsAndStoredKeysAreTheSameInAnotherJvm(@TempDir Path directory) throws Exception {
    Path file = directory.resolve("keys");
    Path log = directory.resolve("log");
    Process jvm =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UnlockExperimentalVMOptions",
                "-XX:hashCode=3",
                "-XX:TieredStopAtLevel=1",
                "-Duser.timezone=Asia/Tokyo",
                "-cp",
                System.getProperty("java.class.path"),
                SampleKeys.class.getName(),
                file.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(jvm.waitFor(2, TimeUnit.MINUTES)).isTrue();
    } finally {
      jvm.destroyForcibly();
    }
    assertThat(jvm.exitValue()).as(Files.readString(log)).isZero();

    List<Object> all = SampleKeys.listWithIdioms();
    List<String> lines = Files.readAllLines(file);
    assertThat(lines).hasSameSizeAs(all);
    int portableCount = SampleKeys.listPortable().size();
    for (int i = 0; i < all.size(); i++) {
      Object key = all.get(i);
      List<String> line = List.of(lines.get(i).split(" "));
      Object decoded = keys.decode(Base64.getDecoder().decode(line.get(2)));
      assertThat(Integer.parseInt(line.get(0))).isNotEqualTo(MONDAY.hashCode());
      assertThat(Digest.parse(line.get(1)))
          .as("%s", key)
          .isEqualTo(keys.computeDigest(key))
          .isEqualTo(keys.computeDigest(decoded));
      assertThat(keys.isStoredKeyOf(Base64.getDecoder().decode(line.get(2)), key))
          .as("%s", key)
          .isTrue();
      if (i < portableCount) {
        assertSameKey(decoded, key);
      }
    }
  }

  /** The SHA-256 of 73 01 73 01 61: a change would make every stored entry unreachable. */
  @Test
  void digestsAreStable() {
    Digest digest = keys.computeDigest("a");

    assertThat(digest.toBase64()).isEqualTo("B-zViU3HFfM_pjO8XqfOl8FrRJPdAuXIcVA-gYb_mPU");
    assertThat(Digest.of(digest.toBytes())).isEqualTo(digest);
    assertThat(new Digest(-1, 0, 0, 0).getBucket()).isEqualTo(1023);
    assertThatThrownBy(() -> Digest.parse("AAAA")).isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void arrayDigestDependsOnContent() throws Exception {
    assertThat(keys.computeDigest(new String[] {"a"}))
        .isEqualTo(keys.computeDigest(new Object[] {"a"}));
    assertThat(keys.computeDigest(new int[] {1}))
        .isEqualTo(keys.computeDigest(new int[] {1}))
        .isNotEqualTo(keys.computeDigest(new long[] {1}));
    assertThat(keys.decode(keys.encode(new long[][] {{-1}}))).isEqualTo(new long[][] {{-1}});
  }

  @Test
  void decodedKeyRetainsNonTransientIgnoredFields() throws Exception {
    var decoded = (Entity) keys.decode(keys.encode(new Entity(1L, "secret", List.of("kept"))));

    assertThat(decoded.ignored).isEqualTo(List.of("kept"));
    assertThat(decoded.name).as("transient").isNull();
  }

  /** Its hashCode needs a transient field that its equals ignores. */
  static final class ReadResolvedKey implements Serializable {
    private static final long serialVersionUID = 1;

    private final String text;
    private final transient String folded;

    ReadResolvedKey(String text) {
      this.text = text;
      folded = text.toLowerCase(Locale.ROOT);
    }

    private Object readResolve() {
      return new ReadResolvedKey(text);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof ReadResolvedKey that && text.equals(that.text);
    }

    @Override
    public int hashCode() {
      return folded.hashCode();
    }
  }

  @Test
  void keyThatRestoresTransientFieldsIsSerialized() throws Exception {
    assertSameKey(keys.decode(keys.encode(new ReadResolvedKey("Ada"))), new ReadResolvedKey("Ada"));
  }

  @Test
  void copyIsUnaffectedByMutationOfTheOriginal() {
    var date = new Date(1);
    var list = new ArrayList<Object>(List.of(date));
    var bytes = new byte[] {1};
    Object copy = keys.copyKey(new SimpleKey(new Point(1, list), bytes));
    date.setTime(2);
    list.add("more");
    bytes[0] = 2;

    assertSameKey(copy, new SimpleKey(new Point(1, List.of(new Date(1))), new byte[] {1}));
  }

  record Lists(ImmutableList<Point> immutable, TreeMap<String, Point> sorted) {}

  @Test
  void copyPreservesClassOfUnserializableContainer() {
    Function<Date, Lists> createKey =
        date ->
            new Lists(
                ImmutableList.of(new Point(1, date)),
                new TreeMap<>(Map.of("a", new Point(1, date))));
    var date = new Date(1);
    Lists key = createKey.apply(date);
    Object copy = keys.copyKey(key);
    date.setTime(2);
    key.sorted().clear();

    assertSameKey(copy, createKey.apply(new Date(1)));
  }

  @Test
  void rangeDigestIgnoresScaleOfEndpoints() {
    assertThat(keys.computeDigest(Range.atLeast(new BigDecimal("10.0"))))
        .isEqualTo(keys.computeDigest(Range.atLeast(BigDecimal.TEN)))
        .isNotEqualTo(keys.computeDigest(Range.greaterThan(BigDecimal.TEN)));
  }

  @Test
  void decodedLibraryKeyRetainsStateThatEqualsIgnores() throws Exception {
    for (Object key :
        List.of(
            new LdapName("cn=Ada"),
            new X500Principal("CN=Ada"),
            MimeType.valueOf("text/plain;Name=\"a\""),
            Range.atMost(new BigDecimal("10.0")))) {
      assertThat(keys.decode(keys.encode(key))).hasToString(key.toString());
    }
  }

  @Test
  void immutableAndIdentityKeysAreNotCopied() {
    for (Object key :
        List.of("a", new Point(1, List.of(MONDAY)), new Object(), new Point(1, new byte[1]))) {
      assertThat(keys.copyKey(key)).isSameAs(key);
    }
  }

  record Name(String text) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Name that && text.equalsIgnoreCase(that.text);
    }

    @Override
    public int hashCode() {
      return text.length();
    }
  }

  record Unordered(List<Integer> numbers) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Unordered that
          && Set.copyOf(numbers).equals(Set.copyOf(that.numbers));
    }

    @Override
    public int hashCode() {
      return 0;
    }
  }

  static final class InitializedHash {
    final Object content = Objects.requireNonNull(MONDAY);
    final int hash = content.hashCode();

    @Override
    public boolean equals(Object other) {
      return other instanceof InitializedHash that
          && hash == that.hash
          && content.equals(that.content);
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }

  abstract static class Shape {
    abstract int getCornerCount();

    @Override
    public boolean equals(Object other) {
      return other instanceof Shape that && getCornerCount() == that.getCornerCount();
    }

    @Override
    public int hashCode() {
      return getCornerCount();
    }
  }

  static final class Square extends Shape {
    @Override
    int getCornerCount() {
      return 4;
    }
  }

  @Test
  void unsupportedEqualsIsRejectedWithReason() {
    assertRejected(List.of(new Object()), "java.lang.Object has no equals", "picket.key-encoders");
    assertRejected(new Name("Ada"), "field text", "picket.key-encoders");
    assertRejected(new Unordered(List.of(1, 2)), "field numbers");
    assertRejected(new InitializedHash(), "differ between JVMs");
    assertRejected(new Square(), "may accept other classes");
    assertRejected(new TreeSet<>(String.CASE_INSENSITIVE_ORDER), "unequal strings");
    assertRejected(new IdentityHashMap<>(), "IdentityHashMap");
  }

  public static final class NameEncoder implements KeyEncoder<Name, String> {
    @Override
    public Class<Name> type() {
      return Name.class;
    }

    @Override
    public String encode(Name key) {
      return key.text().toLowerCase(Locale.ROOT);
    }

    @Override
    public Name decode(String surrogate) {
      return new Name(surrogate);
    }
  }

  @Test
  void encoderAppliesToNestedKeys() throws Exception {
    KeyCodec customCodec =
        new Codecs(CodecFixtures.LOADER, null, List.of(NameEncoder.class.getName()), "")
            .getKeyCodec();
    var key = new SimpleKey(new Name("Ada"));
    byte[] stored = customCodec.encode(key);

    assertThat(customCodec.computeDigest(key))
        .isEqualTo(customCodec.computeDigest(new SimpleKey(new Name("ADA"))))
        .isNotEqualTo(customCodec.computeDigest(new SimpleKey("ada")));
    assertSameKey(customCodec.decode(stored), key);
    assertThatThrownBy(() -> keys.decode(stored)).hasMessageContaining("picket.key-encoders");
  }

  @Test
  void sizeAndDepthAreLimited() throws Exception {
    String longestKey = "x".repeat(KeyCodec.MAX_BYTES - 8);
    assertThat(keys.decode(keys.encode(longestKey))).isEqualTo(longestKey);
    assertRejected(longestKey + "x".repeat(8), "limit of 65536 bytes");
    assertThatThrownBy(() -> keys.encode(new byte[KeyCodec.MAX_BYTES]))
        .hasMessageContaining("65536");

    Object wideKey = "x";
    for (int i = 0; i < 30; i++) {
      wideKey = Collections.nCopies(10, wideKey);
    }
    assertRejected(wideKey, "limit of 65536 bytes");

    var cycle = new ArrayList<Object>();
    cycle.add(cycle);
    assertRejected(cycle, "more than 64 deep");
    assertThat(Reflection.isSame(keys.copyKey(cycle), cycle)).isTrue();
  }
}
