package dev.picket.examples.tenants;

/** The system of record: every tenant's prices, in cents. */
public interface PriceTable {
  long getPrice(int tenant, int product);

  /** Adds {@code cents} to each price of {@code tenant}, and returns once that is committed. */
  void raisePrices(int tenant, long cents);
}
