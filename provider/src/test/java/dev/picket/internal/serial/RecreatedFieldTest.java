package dev.picket.internal.serial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.internal.codec.CodecFixtures;
import dev.picket.internal.copy.ValueConverter;
import dev.picket.internal.store.Codecs;
import java.io.Serializable;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.logging.Logger;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;

/** Fields whose values cannot be stored but can be recreated in a copy. */
@SuppressWarnings({"UnusedVariable", "serial"}) // Used by reflection.
class RecreatedFieldTest {
  static class Base {
    final Object guard = new Object();
    final Logger logger = Logger.getLogger(Base.class.getName());
    final UnaryOperator<String> normalizer = text -> text.strip();
    DateTimeFormatter formatter = DateTimeFormatter.ISO_DATE;
    String name = "";
  }

  static final class Entity extends Base implements Serializable {}

  static final class Counter {
    final Object lock = new Object();
    int count;
  }

  static final class SentinelHolder {
    static final Object EMPTY = new Object();

    final Object content = EMPTY;
  }

  private final ValueConverter values =
      new Codecs(CodecFixtures.LOADER, null, List.of(), getClass().getName() + "*;java.base/*;!*")
          .getValueConverter();

  @Test
  void keepsValuesAssignedByBaseConstructor() throws Exception {
    var entity = new Entity();
    entity.name = "tea";

    for (Entity copy : CodecFixtures.createCopies(values, entity)) {
      assertThat(copy.name).isEqualTo("tea");
      assertThat(copy.guard).isNotNull().isNotSameAs(entity.guard);
      assertThat(copy.logger).isSameAs(entity.logger);
      assertThat(copy.normalizer).isSameAs(entity.normalizer);
      assertThat(copy.formatter).isSameAs(DateTimeFormatter.ISO_DATE);
    }
  }

  @Test
  void allocatesNewLockForPojo() throws Exception {
    var counter = new Counter();
    counter.count = 3;

    for (Counter copy : CodecFixtures.createCopies(values, counter)) {
      assertThat(copy.count).isEqualTo(3);
      assertThat(copy.lock).isNotNull().isNotSameAs(counter.lock);
    }
  }

  @Test
  void rejectsFieldThatCannotBeRecreated() {
    var entity = new Entity();
    entity.formatter = DateTimeFormatter.ISO_TIME;

    assertThatThrownBy(() -> values.toStoredForm(entity))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("field formatter");
    assertThatThrownBy(() -> values.toStoredForm(new SentinelHolder()))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("field content");
  }
}
