package dev.picket.races;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.internal.cluster.Epoch;
import dev.picket.internal.cluster.RedisKeys;
import dev.picket.internal.store.shared.StoreSpecs;
import dev.picket.testkit.RedisServer;
import java.util.List;

/**
 * Reads and edits one namespace's keys directly in Redis. Single keys are the first partition's.
 */
public record RedisState(RedisServer redis, String namespace, int partitionCount) {
  /**
   * Sets {@code members} to the members by instance ID, and {@code sorted} to them by member ID.
   */
  private static final String READ_MEMBERS =
      """
      local packed = redis.call('HGET', KEYS[1], 'members')
      local members, sorted, result = packed and cmsgpack.unpack(packed) or {}, {}, {}
      for _, member in pairs(members) do sorted[#sorted + 1] = member end
      table.sort(sorted, function(a, b) return a.id < b.id end)
      """;

  public RedisState(RedisServer redis, String namespace) {
    this(redis, namespace, 1);
  }

  public String getKey(String name) {
    String count = partitionCount == 1 || name.startsWith("row:") ? "" : partitionCount + ":";
    return "picket:{" + namespace + "}:" + Epoch.PROTOCOL_VERSION + ":" + count + name;
  }

  /** Returns the key of the state of the partition that has {@code cacheKey}. */
  public String getStateKey(String cacheKey) {
    return RedisKeys.create(namespace, partitionCount)
        .get(StoreSpecs.computeDigest(cacheKey))
        .state;
  }

  /** Returns the keys of all partitions whose names start with {@code prefix}. */
  public List<String> findKeys(String prefix) {
    return castElements(
        redis.execute("KEYS", getKey(prefix).replaceFirst("}", "*}") + "*"), String.class);
  }

  /** Deletes the keys whose names start with {@code prefix}, and fails if there are none. */
  void deleteKeys(String prefix) {
    List<String> keys = findKeys(prefix);
    assertThat(keys).as("Redis keys with the prefix %s", prefix).isNotEmpty();
    redis.execute("DEL", keys.toArray(String[]::new));
  }

  /** Returns a field of the state hash, or null. */
  public String getField(String field) {
    return (String) redis.execute("HGET", getKey("state"), field);
  }

  long countFields(String prefix) {
    return castElements(redis.execute("HKEYS", getKey("state")), String.class).stream()
        .filter(field -> field.startsWith(prefix))
        .count();
  }

  long getGeneration() {
    return Long.parseLong(getField("generation"));
  }

  long getOldestGeneration() {
    return Long.parseLong(getField("oldest_generation"));
  }

  /** Returns the number of fields in all directory generations, including their sentinels. */
  long getDirectorySize() {
    return findKeys("sharers:").stream().mapToLong(key -> (Long) redis.execute("HLEN", key)).sum();
  }

  /** Returns {@code field} of each member, in the order in which they joined. */
  public List<Long> getMemberValues(String field) {
    return evaluateForEachMember("member[ARGV[1]]", field);
  }

  /** Returns how many revocations each member was sent, in the order in which they joined. */
  List<Long> countRevocationsByMember() {
    return evaluateForEachMember(
        "cmsgpack.unpack(redis.call('HGET', KEYS[1], 'i:' .. member.id))[ARGV[1]]", "sent");
  }

  /** Removes the members that send no heartbeat during {@code wait}, as the member timeout does. */
  public void dropMembersIdleDuring(Runnable wait) {
    var before = (String) evaluate("return cjson.encode(members)", "");
    wait.run();
    evaluate(
        """
        for id, earlier in pairs(cjson.decode(ARGV[1])) do
          if members[id] and members[id].sequence == earlier.sequence then
            redis.call('HDEL', KEYS[1], 'i:' .. members[id].id)
            members[id] = nil
            redis.call('HSET', KEYS[1], 'members', cmsgpack.pack(members))
          end
        end
        """,
        before);
  }

  private List<Long> evaluateForEachMember(String expression, String argument) {
    String script = "for i, member in ipairs(sorted) do result[i] = %s end return result";
    return castElements(evaluate(script.replace("%s", expression), argument), Long.class);
  }

  private Object evaluate(String script, String argument) {
    return redis.execute("EVAL", READ_MEMBERS + script, "1", getKey("state"), argument);
  }

  private static <T> List<T> castElements(Object reply, Class<T> type) {
    return ((List<?>) reply).stream().map(type::cast).toList();
  }
}
