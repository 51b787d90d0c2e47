package dev.picket.spring;

import org.hibernate.Session;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** Inspects the EntityManagers that are bound to the thread. */
final class PersistenceContexts {
  private static final boolean JPA_PRESENT =
      isPresent("jakarta.persistence.EntityManager")
          && isPresent("org.springframework.orm.jpa.EntityManagerHolder");
  private static final boolean HIBERNATE_PRESENT = isPresent("org.hibernate.Session");

  private PersistenceContexts() {}

  private static boolean isPresent(String className) {
    return ClassUtils.isPresent(className, PersistenceContexts.class.getClassLoader());
  }

  /** Whether a query on this thread may return an entity in the state of an earlier read. */
  static boolean mayHoldEntities() {
    return JPA_PRESENT
        && TransactionSynchronizationManager.getResourceMap().values().stream()
            .anyMatch(resource -> resource instanceof EntityManagerHolder && !isEmpty(resource));
  }

  /** Returns false if it is unknown, since JPA has no API for the entity count. */
  private static boolean isEmpty(Object holder) {
    try {
      return HIBERNATE_PRESENT
          && ((EntityManagerHolder) holder).getEntityManager().getDelegate()
              instanceof Session session
          && session.getStatistics().getEntityCount() == 0;
    } catch (RuntimeException _) {
      // The EntityManager is closed, or the holder has only a stateless session.
      return false;
    }
  }
}
