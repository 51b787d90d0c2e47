package dev.picket.internal.key;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.internal.codec.CodecFixtures;
import dev.picket.internal.util.Reflection;
import java.util.ArrayList;
import java.util.List;
import javax.cache.CacheException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Accepted keys have equal digests if and only if they are equal. */
class KeyPropertyTest {
  private static final long SEED = 1;
  private static final int KEY_COUNT = 80;

  private final KeyCodec keys = CodecFixtures.createCodecs().getKeyCodec();

  @SuppressWarnings("ArrayRecordComponent")
  private record AcceptedKey(Object key, Digest digest, byte[] storedKey) {}

  @ParameterizedTest
  @MethodSource("dev.picket.internal.key.SupportedKeys#listIdioms")
  void commonIdiomsAreAccepted(KeyIdiom idiom) {
    assertDigestsMatchEquality(
        idiom.generateKeys(SEED, KEY_COUNT).stream().map(this::encodeAndVerify).toList());
  }

  @Test
  void keysOfDifferentIdiomsHaveDifferentDigests() {
    assertDigestsMatchEquality(
        SupportedKeys.generateKeys(SEED, 3).stream().map(this::encodeAndVerify).toList());
  }

  @ParameterizedTest
  @MethodSource({
    "dev.picket.internal.key.LenientKeyIdioms#listIdioms",
    "dev.picket.internal.key.ComputedKeyIdioms#listIdioms"
  })
  void lenientKeyIsRejectedIfEqualKeysWouldHaveDifferentDigests(KeyIdiom idiom) {
    var accepted = new ArrayList<AcceptedKey>();
    for (Object key : idiom.generateKeys(SEED, KEY_COUNT)) {
      try {
        accepted.add(encodeAndVerify(key));
      } catch (CacheException e) {
        assertThat(e)
            .hasMessageContaining("picket.key-encoders")
            .hasMessageNotContaining("fails with");
      }
      Object copy = keys.copyKey(key);
      assertThat(Reflection.isSame(copy, key) || copy.equals(key))
          .as("local copy of %s", key)
          .isTrue();
    }

    assertThat(accepted).hasSizeLessThan(KEY_COUNT);
    assertDigestsMatchEquality(accepted);
  }

  private AcceptedKey encodeAndVerify(Object key) {
    var accepted = new AcceptedKey(key, keys.computeDigest(key), keys.encode(key));
    Object copy = keys.copyKey(key);
    assertThat(copy).isEqualTo(key).hasSameHashCodeAs(key);
    assertThat(keys.computeDigest(copy))
        .as("digest of a copy of %s", key)
        .isEqualTo(accepted.digest);
    return accepted;
  }

  private void assertDigestsMatchEquality(List<AcceptedKey> accepted) {
    for (AcceptedKey first : accepted) {
      for (AcceptedKey second : accepted) {
        boolean areEqual = first.key.equals(second.key);
        assertThat(first.digest.equals(second.digest))
            .as("digests of %s and %s", first.key, second.key)
            .isEqualTo(areEqual);
      }
      for (AcceptedKey second : accepted.subList(0, Math.min(8, accepted.size()))) {
        assertThat(keys.isStoredKeyOf(second.storedKey, first.key))
            .as("stored %s and %s", second.key, first.key)
            .isEqualTo(first.key.equals(second.key));
      }
    }
  }
}
