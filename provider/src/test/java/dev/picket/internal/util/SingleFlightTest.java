package dev.picket.internal.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SingleFlightTest {
  private final Map<String, SingleFlight<String>> registry = new HashMap<>();

  private SingleFlight<String> registerFlight() {
    var flight = new SingleFlight<String>(registry, "key", SingleFlight.nextSequenceNumber());
    registry.put("key", flight);
    return flight;
  }

  @Test
  void flightIsOrderedAfterEarlierCallsOnly() {
    long earlierCall = SingleFlight.nextSequenceNumber();
    SingleFlight<String> flight = registerFlight();

    assertThat(flight.startedAfter(earlierCall)).isTrue();
    assertThat(flight.startedAfter(SingleFlight.nextSequenceNumber())).isFalse();
  }

  @Test
  void finishUnregistersAndKeepsFirstResult() {
    SingleFlight<String> flight = registerFlight();
    assertThat(flight.awaitResult(Deadline.after(Duration.ZERO))).isNull();

    flight.finish("first");
    flight.finish("second");

    assertThat(flight.awaitResult(Deadline.after(Duration.ZERO))).isEqualTo("first");
    assertThat(registry).isEmpty();
  }

  @Test
  void finishOfReplacedFlightKeepsSuccessorRegistered() {
    SingleFlight<String> replaced = registerFlight();
    SingleFlight<String> successor = registerFlight();

    replaced.finish("stale");

    assertThat(registry).containsEntry("key", successor);
    assertThat(successor.getResultNow()).isNull();
  }
}
