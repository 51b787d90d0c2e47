package dev.picket.hibernate.internal.mapping;

import static dev.picket.hibernate.internal.mapping.CanonicalIds.foldText;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Types;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Equalities of databases other than H2. The expected values are in stored keys. */
class CanonicalIdsTest {
  @ParameterizedTest
  @CsvSource({
    "sku-1, sku-1",
    "'User 1  ', user 1",
    "Straße, strasse",
    "ẞ, ss",
    "İıI, iii",
    "ΟΔΟΣ, οδοσ",
    "οδός, οδοσ",
    "ＡＢ１, ab1",
    "Łódź, lodz",
    "Ærø, aero",
    "ｶﾀカナ, かたかな",
    "a\u200bb, ab",
    "a😀, a"
  })
  void textIsFolded(String text, String expected) {
    assertThat(foldText(text)).isEqualTo(expected);
  }

  @Test
  void foldedTextIsCanonicalInEveryCase() {
    assertThat(
            IntStream.rangeClosed(0, Character.MAX_VALUE)
                .filter(letter -> {
                  String folded = foldText(Character.toString(letter));
                  return !folded.equals(foldText(folded))
                      || !folded.equals(foldText(Character.toString(Character.toUpperCase(letter))))
                      || !folded.equals(
                          foldText(Character.toString(Character.toLowerCase(letter))));
                }))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"00.123456789, 00.123457", "00.999999999, 01", "00.000499600, 00.000500"})
  void timeEqualsItsDriverRoundedValue(String seconds, String rounded) {
    assertThat(canonicalizeTime(seconds)).isEqualTo(canonicalizeTime(rounded));
  }

  private static Object canonicalizeTime(String seconds) {
    return CanonicalIds.canonicalize(
        Instant.parse("2026-03-01T10:00:" + seconds + "Z"), null, null);
  }

  @Test
  void minAndMaxTimesAreNotFolded() {
    assertThat(
            List.<Object>of(Instant.MAX, LocalDateTime.MAX, OffsetDateTime.MAX, OffsetDateTime.MIN))
        .allMatch(time -> CanonicalIds.foldScalar(time, Types.TIMESTAMP) == null);
  }
}
