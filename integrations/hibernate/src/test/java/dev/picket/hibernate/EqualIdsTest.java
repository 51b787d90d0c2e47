package dev.picket.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hibernate.annotations.CacheConcurrencyStrategy.READ_WRITE;

import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Cacheable;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.Temporal;
import jakarta.persistence.TemporalType;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.hibernate.KeyType;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.NaturalId;
import org.hibernate.annotations.NaturalIdCache;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Ids that are unequal in Java but identify the same database row. */
@ParameterizedClass
@EnumSource(NodePair.Mode.class)
@SuppressWarnings({"deprecation", "JavaUtilDate"}) // Applications still map dates with @Temporal.
class EqualIdsTest {
  private static NodePair nodes;
  @Parameter NodePair.Mode mode;

  @MappedSuperclass
  abstract static class Priced {
    int price = 1;
  }

  @Entity(name = "ByText")
  @Cacheable
  static class ByText extends Priced {
    @Id String id;
  }

  @Entity(name = "ByPaddedText")
  @Cacheable
  static class ByPaddedText extends Priced {
    @Id
    @Column(columnDefinition = "char(8)")
    String id;
  }

  @Entity(name = "ByLetter")
  @Cacheable
  static class ByLetter extends Priced {
    @Id Character id;
  }

  @Entity(name = "ByDecimal")
  @Cacheable
  static class ByDecimal extends Priced {
    @Id BigDecimal id;
  }

  @Entity(name = "ByOffset")
  @Cacheable
  static class ByOffset extends Priced {
    @Id OffsetDateTime id;
  }

  @Entity(name = "ByOffsetTime")
  @Cacheable
  static class ByOffsetTime extends Priced {
    @Id OffsetTime id;
  }

  @Entity(name = "ByZone")
  @Cacheable
  static class ByZone extends Priced {
    @Id ZonedDateTime id;
  }

  @Entity(name = "ByCalendar")
  @Cacheable
  static class ByCalendar extends Priced {
    @Id Calendar id;
  }

  record Code(String text) implements Serializable {}

  static class CodeConverter implements AttributeConverter<Code, String> {
    @Override
    public String convertToDatabaseColumn(Code code) {
      return code.text;
    }

    @Override
    public Code convertToEntityAttribute(String text) {
      return new Code(text);
    }
  }

  @Embeddable
  record RateId(
      @Convert(converter = CodeConverter.class) Code code,
      @Temporal(TemporalType.DATE) Date validOn,
      Date createdAt) {}

  @Entity(name = "ByEmbedded")
  @Cacheable
  static class ByEmbedded extends Priced {
    @EmbeddedId RateId id;
  }

  record LineId(String account, int line) implements Serializable {}

  @Entity(name = "ByAssociation")
  @Cacheable
  @IdClass(LineId.class)
  static class ByAssociation extends Priced {
    @Id @ManyToOne Account account;
    @Id int line;
  }

  @Entity(name = "Account")
  @Cacheable
  @NaturalIdCache
  static class Account {
    @Id String id;

    @NaturalId(mutable = true)
    String email;

    @ElementCollection
    @Cache(usage = READ_WRITE)
    List<String> roles = new ArrayList<>();
  }

  /** {@code key} is the SQL of the id columns, which both {@code ids} must match. */
  record Case(Class<? extends Priced> type, String columns, String key, List<Object> ids) {
    Case(Class<? extends Priced> type, String key, Object... ids) {
      this(type, "id", key, List.of(ids));
    }
  }

  static Stream<Case> createCases() {
    var paris = ZonedDateTime.parse("2026-03-01T11:00+01:00[Europe/Paris]");
    var utc = ZonedDateTime.parse("2026-03-01T10:00Z");
    String instant = "timestamp with time zone '2026-03-01 10:00:00Z'";
    var midnight = new GregorianCalendar(2026, Calendar.MARCH, 1);
    var lenient = (Calendar) midnight.clone();
    lenient.setFirstDayOfWeek(Calendar.FRIDAY);
    Date day = midnight.getTime();
    var noon = new Date(day.getTime() + 43_200_000);
    return Stream.of(
        new Case(ByText.class, "'User1'", "User1", "user1"),
        new Case(ByText.class, "'user2'", "USER2", "User2"),
        new Case(ByText.class, "'José'", "José", "jose"),
        new Case(ByText.class, "'Zoë'", "Zoë", "Zoe\u0308"),
        new Case(ByPaddedText.class, "'pad'", "pad", "pad     "),
        new Case(ByLetter.class, "'A'", 'A', 'a'),
        new Case(ByDecimal.class, "1.5", new BigDecimal("1.5"), new BigDecimal("1.500")),
        new Case(ByOffset.class, instant, utc.toOffsetDateTime(), paris.toOffsetDateTime()),
        new Case(ByZone.class, instant, utc, paris),
        new Case(
            ByOffsetTime.class,
            "time with time zone '10:00:00Z'",
            OffsetTime.parse("10:00Z"),
            OffsetTime.parse("11:00+01:00")),
        new Case(ByCalendar.class, "'2026-03-01 00:00:00'", midnight, lenient),
        new Case(
            ByEmbedded.class,
            "code, validOn, createdAt",
            "'EUR', '2026-03-01', '2026-03-01 00:00:00'",
            List.of(
                new RateId(new Code("EUR"), day, day),
                new RateId(new Code("eur"), noon, new java.sql.Timestamp(day.getTime())))));
  }

  @BeforeParameterizedClassInvocation
  static void openNodes(NodePair.Mode mode) {
    List<Class<?>> entities = new ArrayList<>(List.of(Account.class, ByAssociation.class));
    createCases().map(Case::type).distinct().forEach(entities::add);
    String url = Node.createDatabaseUrl() + ";COLLATION=ENGLISH STRENGTH PRIMARY";
    nodes = NodePair.open(mode, url, Map.of(), entities);
    nodes.writer().createTables();
  }

  @AfterParameterizedClassInvocation
  static void closeNodes() {
    nodes.close();
  }

  private static int readPrice(Case testCase, Object id) {
    return nodes.reader().factory.fromTransaction(session -> session.find(testCase.type, id).price);
  }

  private static void assertPriceIsCached(Case testCase, int expected) {
    Runnable readAll =
        () ->
            testCase.ids.forEach(
                id -> assertThat(readPrice(testCase, id)).as("%s", id).isEqualTo(expected));
    nodes.reader().awaitHit(readAll);
  }

  @ParameterizedTest
  @MethodSource("createCases")
  void updateOrEvictionByOneIdInvalidatesAllEqualIds(Case testCase) {
    Node writer = nodes.writer();
    String table = testCase.type.getSimpleName();
    writer.executeSql("delete from " + table);
    writer.executeSql(
        "insert into %s (%s, price) values (%s, 1)"
            .formatted(table, testCase.columns, testCase.key));
    int price = 1;
    assertPriceIsCached(testCase, price);
    for (Object id : testCase.ids) {
      writer.factory.inTransaction(session -> session.find(testCase.type, id).price++);
      assertPriceIsCached(testCase, ++price);
      writer.executeSql("update %s set price = price + 1".formatted(table));
      writer.factory.getCache().evict(testCase.type, id);
      assertPriceIsCached(testCase, ++price);
    }
    writer.factory.inTransaction(session ->
        session.createSelectionQuery("from " + table, testCase.type).getSingleResult().price++);
    assertPriceIsCached(testCase, ++price);
  }

  @Test
  void idOfAnAssociationIsComparedAsItsTargetsId() {
    Node writer = nodes.writer();
    writer.executeSql("insert into Account (id, email) values ('Owner', 'owner')");
    writer.executeSql("insert into ByAssociation (account_id, line, price) values ('Owner', 1, 1)");
    var testCase = new Case(ByAssociation.class, "", new LineId("Owner", 1));
    assertPriceIsCached(testCase, 1);
    writer.factory.inTransaction(
        session -> session.find(testCase.type, new LineId("OWNER", 1)).price++);
    assertPriceIsCached(testCase, 2);
    writer.executeSql("update ByAssociation set price = 3");
    writer.factory.getCache().evict(testCase.type, new LineId("OWNER", 1));
    assertPriceIsCached(testCase, 3);
  }

  @Test
  void transactionSeesItsOwnWriteUnderAnotherId() {
    nodes.writer().executeSql("insert into Account (id, email) values ('Own', 'old')");
    nodes
        .writer()
        .awaitNonNullHit(() ->
            nodes.writer().factory.fromSession(session -> session.find(Account.class, "own")));
    nodes
        .writer()
        .factory
        .inTransaction(session -> {
          session.find(Account.class, "OWN").email = "new";
          session.flush();
          session.clear();
          assertThat(session.find(Account.class, "own").email).isEqualTo("new");
        });
  }

  @Test
  void loadConcurrentWithUpdateUnderAnotherIdIsNotStored() {
    nodes.writer().executeSql("insert into Account (id, email) values ('Race', 'before')");
    Runnable update =
        () ->
            nodes
                .writer()
                .factory
                .inTransaction(session -> session.find(Account.class, "race").email = "after");
    nodes
        .reader()
        .factory
        .inSession(session -> {
          Node.runAfterNextStatement(session, update);
          assertThat(session.find(Account.class, "RACE").email).isEqualTo("before");
        });
    nodes
        .reader()
        .factory
        .inSession(
            session -> assertThat(session.find(Account.class, "RACE").email).isEqualTo("after"));
  }

  @Test
  void collectionsAndNaturalIdsAreInvalidatedUnderEveryId() {
    nodes.writer().executeSql("insert into Account (id, email) values ('Ann', 'Ann@old')");
    nodes
        .writer()
        .executeSql("insert into Account_roles (Account_id, roles) values ('aNN', 'admin')");
    Node reader = nodes.reader();
    reader.awaitHit(() ->
        reader.factory.inTransaction(session -> {
          assertThat(session.find(Account.class, "Ann@old", KeyType.NATURAL)).isNotNull();
          session.clear();
          assertThat(session.find(Account.class, "aNN").roles).containsExactly("admin");
        }));
    nodes
        .writer()
        .factory
        .inTransaction(session -> {
          Account account = session.find(Account.class, "ANN");
          account.email = "ann@new";
          account.roles = new ArrayList<>();
        });
    reader.factory.inTransaction(session -> {
      assertThat(session.find(Account.class, "Ann@old", KeyType.NATURAL)).isNull();
      assertThat(session.find(Account.class, "aNN").roles).isEmpty();
    });
  }

  @Test
  void differentRowsWithOneCanonicalIdAreBothCached() {
    try (var exact =
        NodePair.open(mode, Node.createDatabaseUrl(), Map.of(), List.of(ByText.class))) {
      exact
          .writer()
          .createTables()
          .executeSql("insert into ByText (id, price) values ('a', 1), ('A', 2)");
      exact
          .reader()
          .awaitHit(() ->
              exact
                  .reader()
                  .factory
                  .inTransaction(session -> {
                    assertThat(session.find(ByText.class, "a").price).isEqualTo(1);
                    assertThat(session.find(ByText.class, "A").price).isEqualTo(2);
                  }));
    }
  }
}
