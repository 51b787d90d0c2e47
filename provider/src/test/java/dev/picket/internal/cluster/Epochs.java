package dev.picket.internal.cluster;

import dev.picket.internal.util.Clock;
import java.util.UUID;

/** Epochs for tests that need no server. */
public final class Epochs {
  private Epochs() {}

  public static Epoch createEpoch() {
    return new Epoch(UUID.randomUUID().toString(), Clock.system());
  }
}
