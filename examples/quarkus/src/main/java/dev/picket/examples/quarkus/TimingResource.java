package dev.picket.examples.quarkus;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.Path;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Nanoseconds per hit of a cached method, for product 1, with Quarkus's interceptor included. */
@Path("timing")
public class TimingResource {
  private static final int WARM_UP_ITERATION_COUNT = 15;
  private static final int ITERATION_COUNT = 15;
  private static final int CALLS_PER_ITERATION = 200_000;

  private interface Finder {
    Prices.@Nullable Price find(int product) throws IOException;
  }

  private final Prices prices;

  TimingResource(Prices prices) {
    this.prices = prices;
  }

  @GET
  public double measurePicket() throws IOException {
    return measureMedian(prices::find);
  }

  @GET
  @Path("default")
  public double measureBaseline() throws IOException {
    return measureMedian(prices::findInBaseline);
  }

  private double measureMedian(Finder finder) throws IOException {
    for (int i = 0; i < WARM_UP_ITERATION_COUNT; i++) {
      measureIteration(finder);
    }
    long computationCount = prices.getComputationCount();
    double[] nanos = new double[ITERATION_COUNT];
    for (int i = 0; i < ITERATION_COUNT; i++) {
      nanos[i] = measureIteration(finder);
    }
    if (prices.getComputationCount() != computationCount) {
      throw new IllegalStateException(
          "computationCount changed during the measurement: a call missed");
    }
    Arrays.sort(nanos);
    return nanos[ITERATION_COUNT / 2];
  }

  private static double measureIteration(Finder finder) throws IOException {
    long start = System.nanoTime();
    for (int i = 0; i < CALLS_PER_ITERATION; i++) {
      if (finder.find(1) == null) {
        throw new NotFoundException("Product 1 has no price. Set one with PUT /prices/1");
      }
    }
    return (double) (System.nanoTime() - start) / CALLS_PER_ITERATION;
  }
}
