package dev.picket.internal.cluster;

import dev.picket.CacheUnavailableException;
import dev.picket.internal.store.FillBlock;
import dev.picket.internal.util.Deadline;
import dev.picket.internal.util.Lists;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** An instance's open fill blocks, which must outlive the state in Redis. */
public final class FillBlockRegistry {
  /** The margin lets this instance end an overdue fill block before a heartbeat abandons it. */
  private static final Duration TIMEOUT = FillBlock.MAX_DURATION.plus(Deadline.CALL_TIMEOUT);

  private final RedisSession session;
  private final OperationRegistry operations;
  private final LeaseState leaseState;
  private final Set<OwnerRegistration> registrations = ConcurrentHashMap.newKeySet();

  FillBlockRegistry(RedisSession session, OperationRegistry operations, LeaseState leaseState) {
    this.session = session;
    this.operations = operations;
    this.leaseState = leaseState;
  }

  /** Prevents the creation of fences for {@code targets}. */
  public FillBlock blockFills(List<Target> targets) {
    List<String> fields = Lists.map(targets, target -> "h:" + target.getId());
    var registration = new OwnerRegistration(session, operations, fields, TIMEOUT);
    FillBlock fillBlock =
        () -> {
          registrations.remove(registration);
          registration.close();
        };
    // Added first, so that an epoch which begins right after register() restores it.
    registrations.add(registration);
    try {
      registration.register(leaseState.awaitWritableEpoch());
    } catch (CacheUnavailableException e) {
      fillBlock.release();
      throw e;
    }
    return fillBlock;
  }

  /** Adds every open fill block to the state of {@code epoch}. Returns false if Redis failed. */
  boolean tryRestore(Epoch epoch) {
    try {
      registrations.forEach(registration -> registration.restore(epoch));
      return true;
    } catch (CacheUnavailableException _) {
      return false;
    }
  }
}
