package dev.picket.example.payara;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Arrays;

@Path("/")
@Produces(MediaType.TEXT_PLAIN)
@ApplicationScoped
public class PricesResource {
  private static final int ITERATION_COUNT = 31;
  private static final long ITERATION_NANOS = Duration.ofMillis(200).toNanos();
  private static final int CALLS_PER_CLOCK_READ = 1000;

  @Inject Prices prices;

  @GET
  @Path("prices/{id}")
  public long getPrice(@PathParam("id") long id) throws IOException {
    try {
      return prices.getPrice(id);
    } catch (NoSuchFileException e) {
      throw new NotFoundException(e);
    }
  }

  @PUT
  @Path("prices/{id}")
  public void setPrice(@PathParam("id") long id, long price) throws IOException {
    prices.setPrice(id, price);
  }

  @GET
  @Path("computations")
  public long getComputationCount() {
    return prices.getComputationCount();
  }

  /** Returns the nanoseconds per hit on product 1, in the median iteration. */
  @GET
  @Path("timing")
  public double measureNanosPerHit() throws IOException {
    var nanosPerHit = new double[ITERATION_COUNT];
    for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
      long start = System.nanoTime();
      long callCount = 0;
      do {
        prices.getPrice(1);
      } while (++callCount % CALLS_PER_CLOCK_READ != 0
          || System.nanoTime() - start < ITERATION_NANOS);
      nanosPerHit[iteration] = (System.nanoTime() - start) / (double) callCount;
    }
    Arrays.sort(nanosPerHit);
    return nanosPerHit[ITERATION_COUNT / 2];
  }
}
