package dev.picket.races;

import static java.util.stream.Collectors.toMap;

import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.Scripts;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The requests of one instance.
 *
 * @param scripts the script calls other than heartbeats, in order
 * @param rowRequestCount the number of CQL requests for rows of the test's cache
 */
public record Traffic(List<Script> scripts, long rowRequestCount) {
  private static final Pattern SHA1 = Pattern.compile("\\b[0-9a-f]{40}\\b");
  private static final Map<String, Script> SCRIPTS_BY_SHA1 =
      Stream.of(Script.values())
          .filter(script -> script != Script.HEARTBEAT)
          .collect(toMap(Scripts::getSha1, script -> script));

  static Traffic parse(String redisRequests, String cqlRequests) {
    return new Traffic(
        SHA1.matcher(redisRequests)
            .results()
            .map(match -> SCRIPTS_BY_SHA1.get(match.group()))
            .filter(Objects::nonNull)
            .toList(),
        Pattern.compile(AbstractRaceTest.ROW_REQUEST).matcher(cqlRequests).results().count());
  }
}
