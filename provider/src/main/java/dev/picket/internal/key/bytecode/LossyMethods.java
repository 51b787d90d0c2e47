package dev.picket.internal.key.bytecode;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The library methods that return one result for different arguments, such as {@code trim}. */
final class LossyMethods {
  private static final Pattern IN_ANY_CLASS =
      Pattern.compile(
          """
          .*IgnoreCase|to(Lower|Upper)Case|(lower|upper)Case|subSequence|split|startsWith|endsWith\
          |(trim|trimmed|strip(?!TrailingZeros)|substring|replace|normalized?|round|truncated?)\
          ([A-Z].*)?|regionMatches|abs|fuzzyEquals|(deepH|h)ashCode|hash\
          """);

  /** Maps a pattern for class descriptors to a pattern for the names of their lossy methods. */
  private static final Map<Pattern, Pattern> BY_CLASS =
      Map.of(
          Pattern.compile("Ljava/lang/(Strict)?Math;"),
          Pattern.compile("(?!toIntExact|subtractExact|signum).*"),
          Pattern.compile("Ljava/lang/(Byte|Short|Integer|Long|Float|Double);"),
          Pattern.compile(
              "parse.*|decode|min|max|sum|bitCount|.*OneBit|(divide|remainder)Unsigned"),
          Pattern.compile("Ljava/math/Big(Decimal|Integer);"),
          Pattern.compile(
              "add|multiply|divide.*|remainder|mod|gcd|pow|min|max|(int|long|float|double)Value"
                  + "|toBigInteger"),
          Pattern.compile("Ljava/time/(Instant|Duration|(Local|Offset|Zoned)DateTime);"),
          Pattern.compile("toEpoch.*|toLocalDate|to(Days|Hours|Minutes|Seconds|Millis)"),
          Pattern.compile("Ljava/time/.*"),
          Pattern.compile("plus.*|minus.*|multipliedBy|dividedBy"),
          Pattern.compile("Ljava/(net/URI|io/File|nio/file/Path);"),
          Pattern.compile("get(Host|Scheme|Name|FileName|Parent.*|Canonical.*)|resolve"),
          Pattern.compile("Ljava/util/concurrent/TimeUnit;"),
          Pattern.compile("to(Days|Hours|Minutes|Seconds|Millis|Micros|Nanos)|convert"),
          Pattern.compile("Ljava/util/stream/.*"),
          Pattern.compile("filter|distinct|limit|skip|sum|min|max|average|reduce"));

  private LossyMethods() {}

  static boolean isLossy(MethodBodies.Call call, List<SymbolicValue> arguments) {
    String owner = call.owner().descriptorString();
    boolean isTableLookup =
        owner.endsWith("Map;")
            && call.name().startsWith("get")
            && !arguments.getFirst().hasFields();
    return isTableLookup
        || IN_ANY_CLASS.matcher(call.name()).matches()
        || BY_CLASS.entrySet().stream()
            .anyMatch(entry ->
                entry.getKey().matcher(owner).matches()
                    && entry.getValue().matcher(call.name()).matches());
  }
}
