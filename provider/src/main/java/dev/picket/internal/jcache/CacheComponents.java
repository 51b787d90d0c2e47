package dev.picket.internal.jcache;

import dev.picket.EntryOptions;
import dev.picket.internal.config.CacheSettings;
import dev.picket.internal.event.EventDispatcher;
import dev.picket.internal.expiry.ExpiryCalculator;
import dev.picket.internal.memory.MemoryLimits;
import dev.picket.internal.read.CacheScanner;
import dev.picket.internal.read.LoadCoordinator;
import dev.picket.internal.read.Loader;
import dev.picket.internal.read.ReadPath;
import dev.picket.internal.read.RefreshScheduler;
import dev.picket.internal.stats.CacheStatistics;
import dev.picket.internal.stats.CallRecorder;
import dev.picket.internal.store.MarkIssuer;
import dev.picket.internal.store.Store;
import dev.picket.internal.store.StoreSpec;
import dev.picket.internal.write.EntryWriter;
import dev.picket.internal.write.ExpirySweeper;
import dev.picket.internal.write.Invalidations;
import dev.picket.internal.write.TagResolver;
import dev.picket.internal.write.WritePipeline;
import javax.cache.configuration.CompleteConfiguration;
import javax.cache.integration.CacheLoader;
import org.jspecify.annotations.Nullable;

/** Creates one cache's components from its configuration, and closes them. */
final class CacheComponents implements AutoCloseable {
  final StoreSpec spec;
  final Store store;
  final EventDispatcher events;
  final WritePipeline pipeline;
  final EntryWriter entries;
  final EntryProcessors processors;
  final LoadCoordinator loads;
  final ReadPath reads;
  final CacheScanner scanner;
  final Invalidations invalidations;
  final RejectionLog rejections;
  final CallSequencer asyncCalls;

  /** If not null, no key changed before this mark, although the store rejects older marks. */
  final MarkIssuer.@Nullable IssuedMark creationMark;

  /** The {@code CacheLoader}, for {@code loadAll}. */
  final @Nullable Loader bulkLoader;

  /** The {@code CacheLoader} if the cache is read-through, for one key and for several. */
  final @Nullable Loader readThroughLoader;

  final @Nullable Loader bulkReadThroughLoader;

  private final ExpirySweeper sweeper;
  private final UserObjects userObjects;

  CacheComponents(String name, ManagerContext context, CompleteConfiguration<?, ?> configuration) {
    userObjects = new UserObjects(name, configuration);
    CacheSettings settings = context.settings.getCacheSettings(name);
    CacheLoader<Object, Object> loader = userObjects.loader;
    bulkLoader = loader == null ? null : Loader.ofBulk(loader);
    bulkReadThroughLoader = configuration.isReadThrough() ? bulkLoader : null;
    readThroughLoader =
        loader != null && configuration.isReadThrough()
            ? Loader.of(Loader.Kind.CACHE_LOADER, EntryOptions.defaults(), loader::load)
            : null;

    var expiry = new ExpiryCalculator(name, userObjects.policy, settings);
    spec =
        new StoreSpec(
            name,
            configuration.getKeyType(),
            configuration.getValueType(),
            expiry.hasAccessExpiry(),
            configuration.isStoreByValue(),
            context.codecs.forCache(name, settings, configuration.getValueType()),
            context.budget,
            new MemoryLimits(settings.maxMemory(), settings.maxEntries()),
            context.clock,
            context.marks,
            context.tags,
            new CacheStatistics(context.clock),
            new CallRecorder(
                name,
                context.isShared(name)
                    ? CallRecorder.CacheMode.SHARED
                    : CallRecorder.CacheMode.LOCAL,
                context.clock,
                context.tracing));
    store = context.openStore(spec);
    creationMark = context.takeCreationMark(name);
    events = new EventDispatcher(spec, store, context.executor);
    pipeline =
        new WritePipeline(
            spec,
            store,
            expiry,
            events,
            configuration.isWriteThrough() ? userObjects.writer : null);
    var tags = new TagResolver(context.tags, expiry, context.clock);
    entries = new EntryWriter(spec, store, pipeline, tags);
    loads =
        new LoadCoordinator(spec, store, pipeline, tags, context::takeMark, settings.loadWait());
    processors =
        new EntryProcessors(spec, store, pipeline, loads, readThroughLoader, context.executor);
    var refreshes = new RefreshScheduler(spec, store, pipeline, loads, expiry, context.executor);
    reads = new ReadPath(spec, store, pipeline, expiry, events, loads, refreshes);
    scanner = new CacheScanner(spec, store, reads, pipeline);
    invalidations = new Invalidations(spec, store, pipeline);
    sweeper = new ExpirySweeper(store, pipeline, events, context.clock);
    rejections = new RejectionLog(name, spec.statistics());
    asyncCalls = new CallSequencer(store, events, context.executor, context.tracing);
  }

  /** Runs the periodic maintenance. Only the manager's sweeper thread calls it. */
  void sweep() {
    invalidations.endExpired();
    sweeper.sweepIfDue();
  }

  @Override
  public void close() {
    asyncCalls.awaitWrites();
    pipeline.close();
    invalidations.close();
    events.close();
    store.close();
    userObjects.close();
  }
}
