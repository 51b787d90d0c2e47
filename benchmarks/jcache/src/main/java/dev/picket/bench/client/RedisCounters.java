package dev.picket.bench.client;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import redis.clients.jedis.RedisClient;

/**
 * Counters from Redis INFO.
 *
 * @param commands includes the commands that scripts call
 * @param cpu the server process's user and system time, in nanoseconds
 */
public record RedisCounters(double nanoTime, double commands, double cpu) {
  public static RedisCounters read(RedisClient redis) {
    return parse(redis.info("all"));
  }

  public static RedisCounters parse(String info) {
    return new RedisCounters(
        (double) System.nanoTime(),
        parseField(info, "total_commands_processed:"),
        1e9 * (parseField(info, "used_cpu_sys:") + parseField(info, "used_cpu_user:")));
  }

  /** Returns {@code used_memory}, in bytes. */
  public static long readUsedMemory(RedisClient redis) {
    return (long) parseField(redis.info("memory"), "used_memory:");
  }

  private static double parseField(String info, String name) {
    Matcher matcher = Pattern.compile("(?m)^" + name + "([0-9.]+)").matcher(info);
    if (!matcher.find()) {
      throw new IllegalStateException("Redis's INFO has no " + name);
    }
    return Double.parseDouble(matcher.group(1));
  }

  public RedisCounters minus(RedisCounters earlier) {
    return new RedisCounters(
        nanoTime - earlier.nanoTime, commands - earlier.commands, cpu - earlier.cpu);
  }
}
