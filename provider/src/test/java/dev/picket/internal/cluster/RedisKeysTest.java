package dev.picket.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.internal.redis.RedisTransport;
import dev.picket.internal.util.Lists;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The hash tags of partitions. */
class RedisKeysTest {
  @ParameterizedTest
  @ValueSource(strings = {"shop", "a}{b", "é/1", "*"})
  void slotsAreEvenlySpacedAndIndependentOfCount(String namespace) {
    List<RedisKeys> sixteen = RedisKeys.create(namespace, 16).all();
    List<RedisKeys> four = RedisKeys.create(namespace, 4).all();

    int firstSlot = RedisTransport.getSlot(sixteen.getFirst().state);
    assertThat(sixteen)
        .map(keys -> Math.floorMod(RedisTransport.getSlot(keys.state) - firstSlot, 16_384))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, 16).mapToObj(i -> i * 1024).toList());
    assertThat(four)
        .map(keys -> keys.rowPrefix)
        .isEqualTo(Lists.map(sixteen.subList(0, 4), keys -> keys.rowPrefix));
  }

  /** Releases that run side by side must agree on these. */
  @Test
  void keysAreStable() {
    assertThat(RedisKeys.create("shop", 1).get(0).state).isEqualTo("picket:{shop}:v3:state");
    assertThat(RedisKeys.create("shop", 2).all())
        .map(keys -> keys.state)
        .containsExactly("picket:{shop}:v3:2:state", "picket:{shop/3318}:v3:2:state");
  }
}
