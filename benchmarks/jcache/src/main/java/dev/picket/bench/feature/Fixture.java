package dev.picket.bench.feature;

import dev.picket.bench.catalog.FeatureCase;

/** One provider's caches for one case. */
sealed interface Fixture extends AutoCloseable permits PicketFixture, RedissonFixture {
  /** Creates and fills the caches of {@code feature}, and returns its calls. */
  Calls.Pair prepareCalls(FeatureCase feature);

  /** Deletes the caches. */
  @Override
  void close();
}
