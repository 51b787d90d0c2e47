package dev.picket.internal.util;

import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Makes users' text safe to print. */
public final class TerminalText {
  /** Control and format characters, line separators, and unpaired surrogates. */
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}\\p{Cs}]");

  private TerminalText() {}

  /** Replaces each character that a terminal would interpret with its escape in Java and JSON. */
  public static String escapeControls(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(match ->
            match.group().chars().mapToObj("\\\\u%04x"::formatted).collect(Collectors.joining()));
  }
}
