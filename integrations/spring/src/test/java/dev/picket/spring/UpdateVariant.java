package dev.picket.spring;

/** The annotation variants of a method that updates a row. */
enum UpdateVariant {
  EVICT,
  EVICT_BEFORE,
  CLEAR,
  CLEAR_BEFORE,
  PUT,
  EVICT_BEFORE_AND_PUT,
  CLEAR_BEFORE_AND_PUT;

  /** Runs {@code body} in the annotated method's transaction. */
  void run(PriceService service, int id, Runnable body) {
    switch (this) {
      case EVICT -> service.updateAndEvict(id, body);
      case EVICT_BEFORE -> service.evictAndUpdate(id, body);
      case CLEAR -> service.updateAndClear(body);
      case CLEAR_BEFORE -> service.clearAndUpdate(body);
      case PUT -> service.updateAndPut(id, body);
      case EVICT_BEFORE_AND_PUT -> service.evictUpdateAndPut(id, body);
      case CLEAR_BEFORE_AND_PUT -> service.clearUpdateAndPut(id, body);
    }
  }

  boolean storesResult() {
    return name().endsWith("PUT");
  }
}
