package dev.picket.examples.quarkus;

import io.quarkus.cache.CacheInvalidate;
import io.quarkus.cache.CacheKey;
import io.quarkus.cache.CacheResult;
import jakarta.enterprise.context.ApplicationScoped;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.atomic.LongAdder;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.jspecify.annotations.Nullable;

/** Prices in cents. A directory substitutes for the database. This class does not import Picket. */
@ApplicationScoped
public class Prices {
  /** A cached value, which need not be {@code Serializable}. */
  public record Price(int product, long cents) {}

  private final Path directory;
  private final LongAdder computationCount = new LongAdder();

  Prices(@ConfigProperty(name = "shop.prices") Path directory) throws IOException {
    this.directory = Files.createDirectories(directory);
  }

  /** Returns null for an unknown product, which is cached too. */
  @CacheResult(cacheName = "prices")
  public @Nullable Price find(int product) throws IOException {
    computationCount.increment();
    return readPrice(product);
  }

  @CacheInvalidate(cacheName = "prices")
  public void update(@CacheKey int product, long cents) throws IOException {
    Path temporaryFile = Files.createTempFile(directory, "draft", null);
    Files.writeString(temporaryFile, Long.toString(cents));
    Files.move(temporaryFile, getFile(product), StandardCopyOption.ATOMIC_MOVE);
  }

  /** As {@link #find}, on Quarkus's default cache: the baseline for {@link TimingResource}. */
  @CacheResult(cacheName = "baseline")
  @Nullable Price findInBaseline(int product) throws IOException {
    computationCount.increment();
    return readPrice(product);
  }

  public long getComputationCount() {
    return computationCount.sum();
  }

  private @Nullable Price readPrice(int product) throws IOException {
    try {
      return new Price(product, Long.parseLong(Files.readString(getFile(product))));
    } catch (NoSuchFileException _) {
      return null;
    }
  }

  private Path getFile(int product) {
    return directory.resolve(Integer.toString(product));
  }
}
