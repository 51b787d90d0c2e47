package dev.picket.internal.redis;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The parsing of {@code INFO server}, whose fields are separated by spaces here. */
class UnsupportedServerTest {
  private static void checkFields(String fields) {
    UnsupportedServerException.checkServerInfo(
        "# Server\r\n" + fields.replace(" ", "\r\n") + "\r\n");
  }

  @ParameterizedTest
  @CsvSource({
    "redis_version:6.2.14, 'Redis 6.2.14, which'",
    "redis_version:7.4.0 dragonfly_version:df-v1.38.0, Dragonfly"
  })
  void unsupportedServerIsNamed(String fields, String expected) {
    assertThatThrownBy(() -> checkFields(fields))
        .isInstanceOf(UnsupportedServerException.class)
        .hasMessageContaining(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "redis_version:7.0.0",
        "redis_version:10.0.0",
        "redis_version:7.2.4 valkey_version:9.0.0",
        "run_id:1"
      })
  void otherServersAreAccepted(String fields) {
    assertThatCode(() -> checkFields(fields)).doesNotThrowAnyException();
  }
}
