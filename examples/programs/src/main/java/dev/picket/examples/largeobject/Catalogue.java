package dev.picket.examples.largeobject;

import static java.util.stream.Collectors.toUnmodifiableMap;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * All products by SKU. It is deeply immutable, so the cache returns the same object to every
 * reader. One mutable field would require a copy on each hit.
 */
public record Catalogue(Map<String, Product> products) implements Serializable {

  /** One line of the catalogue. */
  public record Product(String sku, String name, long cents) implements Serializable {}

  public Catalogue {
    products = Map.copyOf(products);
  }

  /** Reads a file whose lines are {@code sku,name,cents}. */
  public static Catalogue read(Path file) {
    try (var lines = Files.lines(file)) {
      return new Catalogue(
          lines
              .map(line -> line.split(",", 3))
              .map(fields -> new Product(fields[0], fields[1], Long.parseLong(fields[2])))
              .collect(toUnmodifiableMap(Product::sku, product -> product)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
