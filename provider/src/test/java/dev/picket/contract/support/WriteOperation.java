package dev.picket.contract.support;

import dev.picket.PicketCache;
import java.util.Map;
import java.util.Set;

/** The writes that can supersede a load of the key {@code k}. */
public enum WriteOperation {
  PUT,
  PUT_ALL,
  REMOVE,
  REMOVE_ALL,
  CLEAR,
  INVALIDATE_KEY,
  INVALIDATE_CACHE;

  public void apply(PicketCache<String, String> cache) {
    switch (this) {
      case PUT -> cache.put("k", "written");
      case PUT_ALL -> cache.putAll(Map.of("k", "written", "other", "written"));
      case REMOVE -> cache.remove("k");
      case REMOVE_ALL -> cache.removeAll();
      case CLEAR -> cache.clear();
      case INVALIDATE_KEY -> cache.beginInvalidation(Set.of("k")).close();
      case INVALIDATE_CACHE -> cache.beginInvalidation().close();
    }
  }

  /** Returns the value of {@code k} after this write, or null if it is absent. */
  public String getExpectedValue() {
    return this == PUT || this == PUT_ALL ? "written" : null;
  }
}
