package dev.picket.internal.store.shared;

import static java.util.Objects.requireNonNull;

import dev.picket.internal.cluster.Epoch;
import dev.picket.internal.cluster.Target;
import dev.picket.internal.cluster.lock.FenceService;
import dev.picket.internal.util.Batches;
import dev.picket.internal.util.Lists;
import dev.picket.internal.util.PeriodicTask;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/**
 * Registers this instance again for the entries that it uses after a new directory generation has
 * begun, in the background, so that they remain memory hits when their generation ends.
 */
public final class RegistrationRenewer implements PeriodicTask.Iteration {
  private static final Duration PERIOD = Duration.ofMillis(100);

  private record Renewal(BatchKey batchKey, NearCacheEntry entry) {}

  private record BatchKey(String cache, Epoch epoch, int generation) {}

  private final FenceService fences;
  private final Queue<Renewal> queue = new ConcurrentLinkedQueue<>();

  public RegistrationRenewer(FenceService fences) {

    this.fences = fences;
  }

  /**
   * Whether a lease that the caller has just checked covers {@code entry}, which it then uses.
   *
   * @param currentGeneration read after the lease and before {@code entry}, since a later value may
   *     be that of a new epoch, whose generations start again
   */
  boolean tryUseUnderLease(String cache, NearCacheEntry entry, int currentGeneration) {
    int generation = entry.generation;
    if (generation != currentGeneration - 1) {
      return generation >= currentGeneration;
    }
    if (!entry.renewalQueued) {
      entry.renewalQueued = true;
      Epoch epoch = requireNonNull(entry.fence).epoch();
      queue.add(new Renewal(new BatchKey(cache, epoch, generation), entry));
    }
    return true;
  }

  @Override
  public Duration run() {
    List<Renewal> renewals = Stream.generate(queue::poll).takeWhile(Objects::nonNull).toList();
    for (List<Renewal> batch : Batches.ofGroups(renewals, Renewal::batchKey)) {
      BatchKey key = batch.getFirst().batchKey;
      List<Target> targets =
          Lists.map(batch, renewal -> new Target(key.cache, renewal.entry.digest));
      int generation = fences.renewRegistrations(key.epoch, targets, key.generation);
      for (Renewal renewal : batch) {
        renewal.entry.advanceGeneration(generation);
        renewal.entry.renewalQueued = false;
      }
    }
    return PERIOD;
  }
}
