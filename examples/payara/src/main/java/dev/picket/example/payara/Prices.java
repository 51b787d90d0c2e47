package dev.picket.example.payara;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.atomic.AtomicLong;
import javax.cache.annotation.CacheDefaults;
import javax.cache.annotation.CacheKey;
import javax.cache.annotation.CacheRemove;
import javax.cache.annotation.CacheResult;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Prices in cents. A directory substitutes for the database. */
@ApplicationScoped
@CacheDefaults(cacheName = "prices")
public class Prices {
  private final AtomicLong computationCount = new AtomicLong();

  @Inject
  @ConfigProperty(name = "prices.directory")
  String directory;

  @CacheResult
  public long getPrice(long id) throws IOException {
    computationCount.incrementAndGet();
    return Long.parseLong(Files.readString(getFile(id)));
  }

  @CacheRemove
  public void setPrice(@CacheKey long id, long price) throws IOException {
    Path temporaryFile =
        Files.createTempFile(Files.createDirectories(Path.of(directory)), "draft", "");
    Files.move(
        Files.writeString(temporaryFile, "" + price), getFile(id), StandardCopyOption.ATOMIC_MOVE);
  }

  public long getComputationCount() {
    return computationCount.get();
  }

  private Path getFile(long id) {
    return Path.of(directory, Long.toString(id));
  }
}
