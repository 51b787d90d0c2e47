package dev.picket.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.EntryOptions;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collections;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TagTemplatesTest {
  record Order(Customer customer, TimeUnit unit, double weight) {}

  static final class Customer {
    public long getTenantId() {
      return 7;
    }

    public boolean isActive() {
      return true;
    }

    public String getName() {
      return Optional.<String>empty().orElseThrow(() -> new IllegalStateException("no name"));
    }
  }

  interface Service {
    void update(String text, Order order, Object any);
  }

  private static final Method METHOD = Service.class.getDeclaredMethods()[0];
  private static final Order ORDER = new Order(new Customer(), TimeUnit.DAYS, 1);

  private static TagTemplates parse(String... templates) {
    return TagTemplates.parseEntryTags(Deprecated.class, METHOD, templates);
  }

  @Test
  void placeholdersExpandToArgumentsAndProperties() {
    var templates = parse("all", "{0}:{1.customer.tenantId}", "{1.unit}/{1.customer.active}.");

    assertThat(templates.expandTags(new Object[] {"$1 {0}", ORDER, null}))
        .containsExactly("all", "$1 {0}:7", "DAYS/true.");
    assertThat(templates.expandTags(new Object[3]))
        .containsExactly("all", "null:null", "null/null.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ""           | has an invalid tag
          t:{0         | unmatched brace
          t:{{0}}      | unmatched brace
          {}           | empty name
          {1.}         | empty name
          {3}          | Use an index from 0 to 2
          {tenant}     | 'tenant' is not a parameter
          {1}          | whose type is dev.picket.spi.TagTemplatesTest$Order
          {2}          | whose type is java.lang.Object
          {1.weight}   | whose type is double
          {1.tenant}   | no accessible public method tenant() or getTenant()
          """)
  void invalidTemplateIsRejected(String template, String message) {
    assertThatThrownBy(() -> parse(template))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll("@Deprecated on", "Service.update", message);
  }

  @Test
  void numberOfTemplatesIsChecked() {
    String[] tooMany =
        Collections.nCopies(EntryOptions.MAX_TAG_COUNT + 1, "{0}").toArray(String[]::new);

    assertThatThrownBy(() -> parse()).hasMessageContaining("has no tag");
    assertThatThrownBy(() -> parse(tooMany)).hasMessageContaining("an entry can have at most");
    assertThat(
            TagTemplates.parseInvalidatedTags(Deprecated.class, METHOD, tooMany)
                .expandTags(new Object[3]))
        .hasSameSizeAs(Arrays.asList(tooMany));
  }

  @Test
  void callWithATagPastTheLimitHasNoOptions() {
    String longest = "x".repeat(EntryOptions.MAX_TAG_LENGTH);

    assertThat(parse("{0}").createOptions(new Object[] {longest}).tags()).containsExactly(longest);
    assertThat(parse("{0}x").createOptions(new Object[] {longest})).isNull();
  }

  @Test
  void failureOfAnAccessorIsReported() {
    assertThatThrownBy(() -> parse("{1.customer.name}").expandTags(new Object[] {"", ORDER}))
        .hasMessageContaining("getName()")
        .hasRootCauseMessage("no name");
  }
}
