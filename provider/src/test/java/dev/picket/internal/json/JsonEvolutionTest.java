package dev.picket.internal.json;

import static dev.picket.internal.json.JsonSamples.createConverter;
import static dev.picket.internal.json.JsonSamples.decodeJson;
import static dev.picket.internal.json.JsonSamples.encodeJson;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.picket.internal.serial.UndecodableException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What one version of a class reads from the row of another. */
class JsonEvolutionTest {
  record Original(int id) {}

  record Extended(int id, int count, String note, Optional<String> email, List<String> tags) {
    Extended {
      tags = requireNonNullElse(tags, List.of("none"));
    }
  }

  static final class ExtendedPojo {
    int id = -1;
    int count = 5;
    String note;
    Optional<String> email;
  }

  record Checked(int id, String note) {
    Checked {
      requireNonNull(note);
    }
  }

  record Required(int id, @JsonProperty(required = true) long price) {}

  record Renamed(int number) {}

  record Widened(long id) {}

  record Retyped(String id) {}

  record OriginalSet(Set<Original> items) {}

  record WidenedSet(Set<Required> items) {}

  private static <T> T convert(Object value, Class<T> readerType) throws UndecodableException {
    String json = encodeJson(createConverter(value.getClass()), value);
    return readerType.cast(decodeJson(createConverter(readerType), json));
  }

  @Test
  void addedComponentGetsDefaultThatConstructorMayReplace() throws Exception {
    assertThat(convert(new Original(1), Extended.class))
        .isEqualTo(new Extended(1, 0, null, Optional.empty(), List.of("none")));
  }

  @Test
  void addedFieldKeepsItsInitializer() throws Exception {
    ExtendedPojo pojo = convert(new Original(1), ExtendedPojo.class);

    assertThat(List.of(pojo.id, pojo.count)).containsExactly(1, 5);
    assertThat(pojo.note).isNull();
    assertThat(pojo.email).isEmpty();
  }

  @Test
  void unknownFieldsAreSkipped() throws Exception {
    var extended = new Extended(1, 2, "a", Optional.of("b"), List.of("c"));

    assertThat(convert(extended, Original.class)).isEqualTo(new Original(1));
  }

  @Test
  void rowWithoutRequiredFieldIsMiss() {
    assertThatThrownBy(() -> convert(new Original(1), Required.class))
        .isInstanceOf(UndecodableException.class)
        .hasMessageContaining("lacks the required field price");
    assertThatThrownBy(() -> convert(new Original(1), Checked.class))
        .isInstanceOf(UndecodableException.class);
  }

  @Test
  void renamedFieldIsMiss() {
    assertThatThrownBy(() -> convert(new Original(1), Renamed.class))
        .isInstanceOf(UndecodableException.class)
        .hasMessageContaining("has the unknown field id and also lacks the field number");
  }

  @Test
  void changedTypeIsMissUnlessValueIsPreserved() throws Exception {
    assertThat(convert(new Original(1), Widened.class)).isEqualTo(new Widened(1));
    assertThatThrownBy(() -> convert(new Widened(1L << 40), Original.class))
        .isInstanceOf(UndecodableException.class);
    assertThatThrownBy(() -> convert(new Original(1), Retyped.class))
        .isInstanceOf(UndecodableException.class);
    assertThatThrownBy(() -> convert(new Retyped("1"), Original.class))
        .isInstanceOf(UndecodableException.class);
    assertThatThrownBy(() -> convert(new Retyped(null), Original.class))
        .isInstanceOf(UndecodableException.class);
  }

  @Test
  void setWhoseElementsBecomeEqualIsMiss() {
    var value = new WidenedSet(Set.of(new Required(1, 1), new Required(1, 2)));

    assertThatThrownBy(() -> convert(value, OriginalSet.class))
        .isInstanceOf(UndecodableException.class);
  }
}
