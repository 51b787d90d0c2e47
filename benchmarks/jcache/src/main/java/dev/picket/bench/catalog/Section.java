package dev.picket.bench.catalog;

import java.util.Locale;

/** A set of case groups that can be run independently. Each has one results file. */
public enum Section {
  LOCAL,
  SHARED,
  REDIS,
  FEATURES,
  GROWTH,
  MEMORY,
  SERVICE;

  /** Whether the section has cases that {@link ServiceOptions} apply to. */
  public boolean hasServiceCases() {
    return this == REDIS || this == SERVICE;
  }

  public String id() {
    return name().toLowerCase(Locale.ROOT);
  }
}
