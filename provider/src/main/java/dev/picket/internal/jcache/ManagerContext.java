package dev.picket.internal.jcache;

import dev.picket.Status;
import dev.picket.internal.config.Settings;
import dev.picket.internal.config.SharedModeSettings;
import dev.picket.internal.expiry.ExpiryCalculator;
import dev.picket.internal.memory.MemoryBudget;
import dev.picket.internal.memory.MemoryLimits;
import dev.picket.internal.metadata.TagStore;
import dev.picket.internal.namespace.NamespaceAdmin;
import dev.picket.internal.namespace.SharedBackend;
import dev.picket.internal.stats.CacheStatistics;
import dev.picket.internal.stats.CallRecorder;
import dev.picket.internal.stats.Tracing;
import dev.picket.internal.store.Codecs;
import dev.picket.internal.store.DistributedStore;
import dev.picket.internal.store.MarkIssuer;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.store.local.LocalStore;
import dev.picket.internal.tag.LocalTagStore;
import dev.picket.internal.tag.SharedTagStore;
import dev.picket.internal.util.Clock;
import dev.picket.internal.util.TaskExecutor;
import java.util.Optional;
import java.util.UUID;
import javax.cache.expiry.EternalExpiryPolicy;
import org.jspecify.annotations.Nullable;

/** The resources that a manager's caches share: settings, memory, threads and servers. */
final class ManagerContext implements AutoCloseable {
  final Settings settings;
  final Clock clock;
  final Codecs codecs;
  final MemoryBudget budget;
  final TaskExecutor executor;
  final MarkIssuer marks = new MarkIssuer();
  final Tracing tracing = new Tracing();
  final TagStore tags;
  final TagInvalidator tagInvalidator;

  /** Until a cache has been closed, a new local cache is known to have had no writes. */
  volatile boolean hasClosedCache;

  private final @Nullable SharedBackend namespace;

  ManagerContext(Settings settings, ClassLoader loader, Clock clock) {
    this.settings = settings;
    this.clock = clock;
    codecs = Codecs.fromSettings(settings, loader);
    budget = new MemoryBudget(settings.maxMemory());
    executor = new TaskExecutor(loader);
    namespace =
        settings.sharedMode() instanceof SharedModeSettings sharedMode
            ? SharedBackend.join(sharedMode, clock, executor)
            : null;
    tags = namespace == null ? new LocalTagStore(marks, clock) : openSharedTags(namespace);
    tagInvalidator = new TagInvalidator(tags);
  }

  /** The tags are shared even if no cache is, so that an invalidation reaches every instance. */
  private TagStore openSharedTags(SharedBackend backend) {
    var spec =
        new StoreSpec(
            SharedTagStore.CACHE_NAME,
            String.class,
            UUID.class,
            /* accessExpiry= */ true,
            /* storeByValue= */ false,
            codecs.forInternalCache(),
            budget,
            MemoryLimits.NONE,
            clock,
            marks,
            new LocalTagStore(marks, clock),
            new CacheStatistics(clock),
            new CallRecorder(
                SharedTagStore.CACHE_NAME, CallRecorder.CacheMode.SHARED, clock, tracing));
    // Each version has its own TTLs, which replace the policy and the settings.
    var expiry = new ExpiryCalculator(spec.name(), new EternalExpiryPolicy(), settings.defaults());
    return new SharedTagStore(spec, (DistributedStore) backend.openStore(spec), expiry, executor);
  }

  boolean isShared(String cache) {
    return namespace != null && settings.getCacheSettings(cache).shared();
  }

  Store openStore(StoreSpec spec) {
    return namespace != null && isShared(spec.name())
        ? namespace.openStore(spec)
        : new LocalStore(spec);
  }

  MarkIssuer.IssuedMark takeMark() {
    return marks.issueMark(namespace == null ? null : namespace.getLastPosition());
  }

  /** Returns a mark before which no key of a new cache changed, or null if none is known. */
  MarkIssuer.@Nullable IssuedMark takeCreationMark(String cache) {
    // The first mark makes local writes record their keys, so this is never the first.
    return marks.getLastNumber() == 0 || isShared(cache) || hasClosedCache ? null : takeMark();
  }

  Optional<NamespaceAdmin> findNamespaceAdmin() {
    return Optional.ofNullable(namespace).map(SharedBackend::getAdmin);
  }

  Status getStatus() {
    return namespace == null ? new Status.Local() : namespace.getStatus();
  }

  String describeMode() {
    if (namespace == null || !(settings.sharedMode() instanceof SharedModeSettings sharedMode)) {
      return "local: entries are in this JVM's memory only";
    }
    return "shared: instance %s of namespace '%s', leases %s; %s; %s"
        .formatted(
            namespace.getStatus().instance(),
            sharedMode.namespace(),
            sharedMode.leases() ? "on" : "off",
            sharedMode.redis(),
            sharedMode.scylla() == null ? "rows in Redis" : sharedMode.scylla());
  }

  @Override
  public void close() {
    tagInvalidator.close();
    tags.close();
    if (namespace != null) {
      namespace.close();
    }
  }
}
