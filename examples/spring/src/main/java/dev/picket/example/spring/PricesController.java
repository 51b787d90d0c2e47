package dev.picket.example.spring;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
class PricesController {
  private static final int ITERATION_COUNT = 31;
  private static final int CALLS_PER_ITERATION = 500_000;

  private final Prices prices;

  PricesController(Prices prices) {
    this.prices = prices;
  }

  @GetMapping("/prices/{id}")
  long getPrice(@PathVariable long id) throws IOException {
    return prices.getPrice(id);
  }

  @PutMapping("/prices/{id}")
  void setPrice(@PathVariable long id, @RequestBody String price) throws IOException {
    prices.setPrice(id, Long.parseLong(price.strip()));
  }

  @GetMapping("/computations")
  long getComputationCount() {
    return prices.getComputationCount();
  }

  /** Returns this thread's CPU nanoseconds per hit on product 1, in the median iteration. */
  @GetMapping("/timing")
  double measureNanosPerHit() throws IOException {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    var nanosPerHit = new double[ITERATION_COUNT];
    for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
      long start = threads.getCurrentThreadCpuTime();
      for (int call = 0; call < CALLS_PER_ITERATION; call++) {
        prices.getPrice(1);
      }
      nanosPerHit[iteration] =
          (threads.getCurrentThreadCpuTime() - start) / (double) CALLS_PER_ITERATION;
    }
    Arrays.sort(nanosPerHit);
    return nanosPerHit[ITERATION_COUNT / 2];
  }

  @ExceptionHandler(NoSuchFileException.class)
  @ResponseStatus(HttpStatus.NOT_FOUND)
  String handleUnknownId() {
    return "No such product";
  }

  @ExceptionHandler(NumberFormatException.class)
  @ResponseStatus(HttpStatus.BAD_REQUEST)
  String handleInvalidNumber() {
    return "id and price must be integers";
  }
}
