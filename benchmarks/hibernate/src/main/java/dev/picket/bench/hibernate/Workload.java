package dev.picket.bench.hibernate;

import org.hibernate.Session;
import org.hibernate.SessionFactory;

/** The operation that each session runs. */
enum Workload {
  /** One entity by its id. */
  FIND,
  /** Ten entities, by a cacheable query with one parameter. */
  QUERY;

  static final int SHELF_COUNT = 20;
  static final int ITEMS_PER_SHELF = 10;
  static final int ITEM_COUNT = SHELF_COUNT * ITEMS_PER_SHELF;

  /** Runs one session and checks its result, which also prevents dead-code elimination. */
  void runSession(SessionFactory factory, long sessionIndex) {
    try (Session session = factory.openSession()) {
      boolean isCorrect =
          switch (this) {
            case FIND ->
                session.find(Item.class, sessionIndex % ITEM_COUNT).shelf
                    == sessionIndex % ITEM_COUNT % SHELF_COUNT;
            case QUERY ->
                session
                        .createSelectionQuery("from Item where shelf = ?1", Item.class)
                        .setParameter(1, sessionIndex % SHELF_COUNT)
                        .setCacheable(true)
                        .getResultList()
                        .size()
                    == ITEMS_PER_SHELF;
          };
      if (!isCorrect) {
        throw new IllegalStateException(this + " gave a wrong result in session " + sessionIndex);
      }
    }
  }
}
