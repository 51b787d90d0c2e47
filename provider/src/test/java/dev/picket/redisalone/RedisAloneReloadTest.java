package dev.picket.redisalone;

import dev.picket.races.ReloadRaceTest;
import dev.picket.testkit.Servers;

/** The same races, with the rows in Redis. */
class RedisAloneReloadTest extends ReloadRaceTest {
  @Override
  protected Servers getServers() {
    return Servers.redisAlone(redis.getUrl());
  }
}
