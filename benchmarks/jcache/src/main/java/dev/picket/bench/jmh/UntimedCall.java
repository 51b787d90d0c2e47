package dev.picket.bench.jmh;

import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A call that follows each invocation of a benchmark method, and is excluded from its time. */
@State(Scope.Thread)
public class UntimedCall {
  Runnable call = () -> {};

  @TearDown(Level.Invocation)
  public void runCall() {
    call.run();
  }
}
