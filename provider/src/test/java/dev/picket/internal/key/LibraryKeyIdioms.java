package dev.picket.internal.key;

import com.google.common.collect.BoundType;
import com.google.common.collect.HashBiMap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.net.HostAndPort;
import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.FieldMask;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.ListValue;
import com.google.protobuf.Message;
import com.google.protobuf.StringValue;
import com.google.protobuf.Struct;
import com.google.protobuf.Timestamp;
import com.google.protobuf.Value;
import dev.picket.internal.key.KeyIdiom.Source;
import java.time.DayOfWeek;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.SequencedSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.security.auth.x500.X500Principal;
import javax.xml.namespace.QName;
import org.apache.commons.lang3.tuple.Pair;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MimeType;

/** Keys of the JDK and of libraries, and keys with fields of a specific collection class. */
@SuppressWarnings({"JdkObsolete", "BanJNDI"})
final class LibraryKeyIdioms {
  private static final Comparator<Tag> BY_NAME = Comparator.comparing(Tag::name);

  private LibraryKeyIdioms() {}

  /** Not serializable, so no container of it is. */
  record Tag(String name) {}

  /** Has no constructor that takes elements. */
  static final class Repeated extends AbstractList<Tag> {
    private final Tag tag;
    private final int count;

    Repeated(Tag tag, int count) {
      this.tag = tag;
      this.count = count;
    }

    @Override
    public Tag get(int index) {
      Objects.checkIndex(index, count);
      return tag;
    }

    @Override
    public int size() {
      return count;
    }
  }

  static final class TagList extends ArrayList<Tag> {
    private static final long serialVersionUID = 1;
  }

  record GuavaFields(
      ImmutableList<Tag> list,
      ImmutableSet<Tag> set,
      ImmutableMap<Tag, Tag> map,
      ImmutableSortedSet<Tag> sortedSet,
      ImmutableSortedMap<String, Tag> sortedMap,
      HashBiMap<Tag, Tag> biMap) {}

  record JdkFields(
      LinkedList<Tag> linkedList,
      CopyOnWriteArrayList<Tag> copyOnWriteList,
      TreeMap<String, Tag> treeMap,
      TreeSet<Tag> treeSet,
      NavigableSet<Tag> sortedView,
      SequencedSet<Tag> sequencedView,
      EnumMap<DayOfWeek, Tag> enumMap,
      ConcurrentHashMap<Tag, Tag> concurrentMap,
      AbstractMap.SimpleEntry<Tag, Tag> entry) {}

  record CustomFields(
      Repeated repeated,
      TagList subclass,
      List<Tag> view,
      Pair<Tag, Tag> pair,
      LinkedMultiValueMap<String, Tag> multimap) {}

  record Names(ImmutableList<String> list, TreeSet<String> set) {}

  static List<KeyIdiom> listIdioms() {
    return List.of(
        new KeyIdiom(
            "OptionalLong",
            source ->
                source.pickOne(
                    OptionalLong.empty(),
                    OptionalLong.of(source.nextInt()),
                    OptionalInt.empty(),
                    OptionalInt.of(source.nextInt()),
                    OptionalDouble.of(source.nextInt()))),
        new KeyIdiom(
            "QName",
            source -> new QName(source.pickOne("", "a"), source.nextText(), source.nextText())),
        new KeyIdiom("X500Principal", source -> new X500Principal(createName(source))),
        new KeyIdiom("LdapName", LibraryKeyIdioms::createLdapName),
        new KeyIdiom("MimeType", LibraryKeyIdioms::createMimeType),
        new KeyIdiom("MimeType wildcard", _ -> MimeType.valueOf("*/*")),
        new KeyIdiom("Range", LibraryKeyIdioms::createRange),
        new KeyIdiom(
            "HostAndPort",
            source -> HostAndPort.fromParts(source.pickOne("a", "b"), source.pickOne(1, 2))),
        new KeyIdiom("Pair", source -> Pair.of(source.nextText(), source.nextInt())),
        new KeyIdiom("ByteString", LibraryKeyIdioms::createByteString),
        new KeyIdiom(
            "protobuf scalars",
            source ->
                reparse(
                    source,
                    source.pickOne(
                        StringValue.of(source.nextText()),
                        Timestamp.newBuilder().setSeconds(source.nextInt()).build()))),
        new KeyIdiom("protobuf messages", source -> reparse(source, createMessage(source))),
        new KeyIdiom("Guava collections", source -> createGuavaFields(createTags(source))),
        new KeyIdiom("JDK collections", source -> createJdkFields(createTags(source))),
        new KeyIdiom("custom collections", source -> createCustomFields(createTags(source))),
        new KeyIdiom(
            "serializable collections",
            source ->
                new Names(
                    ImmutableList.copyOf(source.nextList(Source::nextText)),
                    new TreeSet<>(Set.of("a")))));
  }

  private static String createName(Source source) {
    return source.pickOne("CN=Ada", "cn=ADA", "CN=Bob", "CN=Ada+OU=x", "OU=X+CN=ada", "CN=A\\,b")
        + source.pickOne("", ",O=Acme", ", o=acme");
  }

  private static LdapName createLdapName(Source source) {
    try {
      return new LdapName(createName(source));
    } catch (InvalidNameException e) {
      throw new AssertionError(e);
    }
  }

  private static MimeType createMimeType(Source source) {
    return MimeType.valueOf(
        source.pickOne("text/plain", "TEXT/Plain", "text/html")
            + source.pickOne(
                "",
                ";charset=utf8",
                ";CHARSET=\"UTF-8\"",
                ";a=b;c=d",
                ";c=d;A=b",
                ";a=B",
                ";a=\"B\"",
                ";a=\"B C\""));
  }

  private static Range<Integer> createRange(Source source) {
    BoundType bound = source.pickOne(BoundType.values());
    int endpoint = source.pickOne(0, 1);
    return source.pickOne(
        Range.<Integer>all(),
        Range.downTo(endpoint, bound),
        Range.upTo(endpoint, bound),
        Range.range(endpoint, bound, 2, source.pickOne(BoundType.values())));
  }

  private static ByteString createByteString(Source source) {
    String text = source.nextText().repeat(source.pickOne(1, 200));
    ByteString bytes = ByteString.copyFromUtf8(text);
    int middle = text.length() / 2;
    return source.pickOne(
        bytes,
        ByteString.copyFromUtf8('x' + text).substring(1),
        bytes.substring(0, middle).concat(bytes.substring(middle)));
  }

  private static Message createMessage(Source source) {
    Value value =
        source
            .pickOne(
                Value.newBuilder().setStringValue(source.pickOne("", "a")),
                Value.newBuilder().setBoolValue(false),
                Value.newBuilder())
            .build();
    var fields = new HashMap<String, Value>();
    source.nextList(each -> each.pickOne("Aa", "BB")).forEach(name -> fields.put(name, value));
    return source.pickOne(
        FieldMask.newBuilder().addAllPaths(source.nextList(each -> each.pickOne("a", "b"))).build(),
        Struct.newBuilder().putAllFields(fields).build(),
        ListValue.newBuilder().addAllValues(fields.values()).build(),
        BytesValue.of(createByteString(source)),
        Any.pack(value),
        FileDescriptorProto.newBuilder()
            .setName(source.pickOne("", "a"))
            .addAllPublicDependency(source.nextList(each -> each.pickOne(0, 1)))
            .build());
  }

  /** A parsed message holds its strings and maps in another form than a built one. */
  private static Message reparse(Source source, Message message) {
    try {
      return source.pickOne(message, message.getParserForType().parseFrom(message.toByteArray()));
    } catch (InvalidProtocolBufferException e) {
      throw new AssertionError(e);
    }
  }

  private static List<Tag> createTags(Source source) {
    return source.nextList(each -> new Tag(each.pickOne("a", "b", "c")));
  }

  private static GuavaFields createGuavaFields(List<Tag> tags) {
    var map = new HashMap<Tag, Tag>();
    tags.forEach(tag -> map.put(tag, tag));
    return new GuavaFields(
        ImmutableList.copyOf(tags),
        ImmutableSet.copyOf(tags),
        ImmutableMap.copyOf(map),
        ImmutableSortedSet.copyOf(BY_NAME, tags),
        ImmutableSortedMap.of("a", new Tag("a")),
        HashBiMap.create(map));
  }

  private static JdkFields createJdkFields(List<Tag> tags) {
    var sorted = new TreeSet<>(BY_NAME.reversed());
    sorted.addAll(tags);
    var tag = new Tag("a");
    return new JdkFields(
        new LinkedList<>(tags),
        new CopyOnWriteArrayList<>(tags),
        new TreeMap<>(Map.of("a", tag)),
        sorted,
        Collections.unmodifiableNavigableSet(sorted),
        new LinkedHashSet<>(tags).reversed(),
        new EnumMap<>(Map.of(DayOfWeek.MONDAY, tag)),
        new ConcurrentHashMap<>(Map.of(tag, tag)),
        new AbstractMap.SimpleEntry<>(tag, tag));
  }

  private static CustomFields createCustomFields(List<Tag> tags) {
    var subclass = new TagList();
    subclass.addAll(tags);
    var tag = new Tag("a");
    return new CustomFields(
        new Repeated(tag, tags.size()),
        subclass,
        Lists.transform(tags, each -> new Tag(each.name())),
        Pair.of(tag, tag),
        new LinkedMultiValueMap<>(Map.of("a", tags)));
  }
}
