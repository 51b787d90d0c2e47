package dev.picket.contract.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import javax.cache.Cache;
import javax.cache.configuration.MutableCacheEntryListenerConfiguration;
import javax.cache.event.CacheEntryCreatedListener;
import javax.cache.event.CacheEntryEvent;
import javax.cache.event.CacheEntryExpiredListener;
import javax.cache.event.CacheEntryRemovedListener;
import javax.cache.event.CacheEntryUpdatedListener;

/** A listener that records each event as text, such as {@code UPDATED key old>new}. */
public final class RecordingListener
    implements CacheEntryCreatedListener<String, String>,
        CacheEntryUpdatedListener<String, String>,
        CacheEntryRemovedListener<String, String>,
        CacheEntryExpiredListener<String, String> {
  private final List<String> receivedEvents = new CopyOnWriteArrayList<>();
  private volatile Consumer<String> action = _ -> {};

  /** Registers a new synchronous listener that requires old values. */
  public static RecordingListener registerOn(Cache<String, String> cache) {
    var listener = new RecordingListener();
    cache.registerCacheEntryListener(listener.newConfiguration());
    return listener;
  }

  public MutableCacheEntryListenerConfiguration<String, String> newConfiguration() {
    return new MutableCacheEntryListenerConfiguration<>(() -> this, null, true, true);
  }

  public void onEvent(Consumer<String> action) {
    this.action = action;
  }

  public List<String> getEvents() {
    return List.copyOf(receivedEvents);
  }

  public void awaitEvents(String... events) {
    AsyncCalls.waitUntil(() -> assertThat(getEvents()).containsExactly(events));
  }

  @Override
  public void onCreated(Iterable<CacheEntryEvent<? extends String, ? extends String>> events) {
    events.forEach(this::recordEvent);
  }

  @Override
  public void onUpdated(Iterable<CacheEntryEvent<? extends String, ? extends String>> events) {
    events.forEach(this::recordEvent);
  }

  @Override
  public void onRemoved(Iterable<CacheEntryEvent<? extends String, ? extends String>> events) {
    events.forEach(this::recordEvent);
  }

  @Override
  public void onExpired(Iterable<CacheEntryEvent<? extends String, ? extends String>> events) {
    events.forEach(this::recordEvent);
  }

  private void recordEvent(CacheEntryEvent<? extends String, ? extends String> event) {
    String values =
        switch (event.getEventType()) {
          case CREATED -> event.getValue();
          case UPDATED -> event.getOldValue() + ">" + event.getValue();
          case REMOVED, EXPIRED -> event.getOldValue();
        };
    String text = event.getEventType() + " " + event.getKey() + " " + values;
    receivedEvents.add(text);
    action.accept(text);
  }
}
