package dev.picket.internal.store.shared;

import dev.picket.internal.cluster.EventStreamReader;
import dev.picket.internal.serial.UndecodableException;
import dev.picket.internal.stats.CacheStatistics.Counter;
import dev.picket.internal.store.ChangeEvent;
import dev.picket.internal.store.StoreSpec;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes one cache's events from other instances to this instance's listeners. */
final class RemoteEventSubscription implements EventStreamReader.EventReceiver {
  private final StoreSpec spec;
  private final EventStreamReader eventReader;
  private final EventCodec eventCodec;
  private final RowDecoder decoder;
  private volatile @Nullable Consumer<ChangeEvent> consumer;
  private EventStreamReader.@Nullable Subscription subscription;

  RemoteEventSubscription(
      StoreSpec spec, EventStreamReader eventReader, EventCodec eventCodec, RowDecoder decoder) {
    this.spec = spec;
    this.eventReader = eventReader;
    this.eventCodec = eventCodec;
    this.decoder = decoder;
  }

  synchronized void setConsumer(@Nullable Consumer<ChangeEvent> next) {
    if (subscription != null) {
      subscription.close();
    }
    consumer = next;
    subscription = next == null ? null : eventReader.subscribe(spec.name(), this);
  }

  @Override
  public void onEvent(byte[] event) {
    try {
      if (consumer instanceof Consumer<ChangeEvent> current) {
        current.accept(eventCodec.decode(event));
      }
    } catch (UndecodableException e) {
      decoder.recordDecodeMiss(e);
      onEventsMissed(1);
    }
  }

  @Override
  public void onEventsMissed(long eventCount) {
    spec.statistics().add(Counter.LOST_EVENTS, eventCount);
  }
}
