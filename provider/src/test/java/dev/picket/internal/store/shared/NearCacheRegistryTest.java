package dev.picket.internal.store.shared;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.internal.cluster.Epoch;
import dev.picket.internal.cluster.Epochs;
import dev.picket.internal.cluster.Fence;
import dev.picket.internal.cluster.LeaseState;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.util.Clock;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A near cache entry records the first revocation that invalidated it. */
class NearCacheRegistryTest {
  private final StoreSpec spec = StoreSpecs.createUntypedSpec();
  private final SharedKey key = new SharedKey("k", spec.codecs().getKeyCodec());
  private final Target target = new Target(spec.name(), key.getDigest());
  private final NearCacheEntry entry = new RowDecoder(spec).createAbsentEntry(key);
  private final NearCacheRegistry registry = new NearCacheRegistry();
  private final Epoch epoch = Epochs.createEpoch();
  private final Fence ownRevocation = new Fence(epoch, 5);

  @BeforeEach
  void installEntry() {
    var nearCache =
        new NearCacheGroup(spec, Runnable::run)
            .addNearCache(new LeaseState("Redis", Clock.system()));
    registry.register(spec.name(), nearCache);
    nearCache.installWritePlaceholder(key, 1).installEntry(entry, new Fence(epoch, 1), 1);
  }

  @Test
  void entryIsValidOnlyUntilFirstRevocation() {
    registry.revoke(target, new Fence(epoch, 5));
    registry.revoke(target, new Fence(epoch, 6));

    assertThat(entry.isInvalidated()).isTrue();
    assertThat(entry.wasValidUntil(ownRevocation)).isTrue();
    assertThat(entry.wasValidUntil(new Fence(epoch, 6))).isFalse();
  }

  @Test
  void revocationFromOtherEpochDoesNotMatchSamePosition() {
    registry.revoke(target, new Fence(Epochs.createEpoch(), 5));
    registry.revoke(target, new Fence(epoch, 4));
    registry.revoke(target, new Fence(epoch, 5));

    assertThat(entry.wasValidUntil(ownRevocation)).isFalse();
  }

  @Test
  void entryInvalidatedAsInDoubtIsNotValidUntilRevocation() {
    registry.invalidate(target);
    registry.revoke(target, new Fence(epoch, 5));

    assertThat(entry.wasValidUntil(ownRevocation)).isFalse();
  }
}
