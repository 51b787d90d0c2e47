package dev.picket.example.spring;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.stereotype.Service;

/** Prices in cents. A directory substitutes for the database. */
@Service
class Prices {
  private final Path directory;
  private final AtomicLong computationCount = new AtomicLong();

  Prices(@Value("${prices.directory}") String directory) throws IOException {
    this.directory = Files.createDirectories(Path.of(directory));
  }

  @Cacheable(cacheNames = "prices", sync = true)
  public long getPrice(long id) throws IOException {
    computationCount.incrementAndGet();
    return Long.parseLong(Files.readString(getFile(id)));
  }

  @CacheEvict(cacheNames = "prices", key = "#id")
  public void setPrice(long id, long price) throws IOException {
    Path temporaryFile =
        Files.writeString(Files.createTempFile(directory, "draft", ""), "" + price);
    Files.move(temporaryFile, getFile(id), StandardCopyOption.ATOMIC_MOVE);
  }

  public long getComputationCount() {
    return computationCount.get();
  }

  private Path getFile(long id) {
    return directory.resolve(Long.toString(id));
  }
}
