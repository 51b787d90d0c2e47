package dev.picket.examples.stock;

/** One instance's view of the stock. Any call may go to any instance. */
public interface Stock {

  /** Returns the quantity of {@code item}, which reflects every completed sale. */
  int getQuantity(int item);

  /** Decrements the quantity of {@code item}, and returns the new quantity. */
  int sell(int item);
}
