package dev.picket.internal.store.shared;

import dev.picket.internal.key.Digest;
import dev.picket.internal.memory.MemoryBudget;
import dev.picket.internal.memory.MemoryLimits;
import dev.picket.internal.stats.CacheStatistics;
import dev.picket.internal.stats.CallRecorder;
import dev.picket.internal.stats.Tracing;
import dev.picket.internal.store.Codecs;
import dev.picket.internal.store.MarkIssuer;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.tag.LocalTagStore;
import dev.picket.internal.util.Clock;
import java.util.List;

public final class StoreSpecs {
  private StoreSpecs() {}

  static StoreSpec createUntypedSpec() {
    return new StoreSpec(
        "c",
        Object.class,
        Object.class,
        false,
        /* storeByValue= */ false,
        new Codecs(StoreSpecs.class.getClassLoader(), null, List.of(), ""),
        new MemoryBudget(1 << 20),
        MemoryLimits.NONE,
        Clock.system(),
        new MarkIssuer(),
        new LocalTagStore(new MarkIssuer(), Clock.system()),
        new CacheStatistics(Clock.system()),
        new CallRecorder("c", CallRecorder.CacheMode.SHARED, Clock.system(), new Tracing()));
  }

  public static Digest computeDigest(Object key) {
    return createUntypedSpec().codecs().getKeyCodec().computeDigest(key);
  }
}
