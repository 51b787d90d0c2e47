package dev.picket.internal.cluster.rows;

import dev.picket.internal.cluster.Epoch;
import dev.picket.internal.cluster.RedisSession;
import dev.picket.internal.cluster.Script;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.redis.ReplyReader;
import dev.picket.internal.util.Lists;
import java.util.List;
import java.util.regex.Pattern;

/** Finds the keys of rows with {@code SCAN}. Their rows may be invalid, or repeated. */
final class RowScan {
  private static final Pattern GLOB_CHARACTER = Pattern.compile("[\\\\*?\\[\\]]");
  private static final String INITIAL_CURSOR = "0";

  private final RedisSession session;

  private final String pattern;
  private String cursor = INITIAL_CURSOR;
  private boolean hasNextPage = true;

  private RowScan(RedisSession session, String targetPattern) {
    this.session = session;

    pattern = escapeGlob(session.keys.rowPrefix) + targetPattern;
  }

  static RowScan ofAllCaches(RedisSession session) {
    return new RowScan(session, "*");
  }

  static RowScan ofCache(RedisSession session, String cache) {
    return new RowScan(session, "?".repeat(Target.DIGEST_LENGTH) + escapeGlob(cache));
  }

  boolean hasNextPage() {
    return hasNextPage;
  }

  /** Returns the targets of one reply, of which there may be none. A failure skips no page. */
  List<Target> readNextPage(Epoch epoch) {
    ReplyReader reply =
        session.createCall(Script.SCAN_ROWS, epoch, cursor, pattern).executeExpectingOk();
    cursor = reply.readString();
    hasNextPage = !cursor.equals(INITIAL_CURSOR);
    return Lists.map(
        reply.readArray().readRemainingStrings(),
        key -> Target.parse(key.substring(session.keys.rowPrefix.length())));
  }

  private static String escapeGlob(String text) {
    return GLOB_CHARACTER.matcher(text).replaceAll("\\\\$0");
  }
}
