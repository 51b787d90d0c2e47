package dev.picket.races;

import java.io.Serializable;

/** A key whose {@code hashCode} runs the calling thread's {@code HOOK}. */
record HashCodeHookKey(String name) implements Serializable {
  static final ScopedValue<Runnable> HOOK = ScopedValue.newInstance();

  @Override
  public int hashCode() {
    HOOK.orElse(() -> {}).run();
    return name.hashCode();
  }
}
