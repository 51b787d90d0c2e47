package dev.picket.internal.key;

import java.util.List;
import java.util.Set;
import org.hibernate.bytecode.internal.bytebuddy.ByteBuddyState;
import org.hibernate.proxy.HibernateProxy;
import org.hibernate.proxy.pojo.bytebuddy.ByteBuddyProxyFactory;
import org.hibernate.proxy.pojo.bytebuddy.ByteBuddyProxyHelper;

/**
 * Entities with the usual forms of an id-only {@code equals}, and Hibernate's own proxies of them.
 */
@SuppressWarnings("EqualsGetClass")
public final class ProxiedKeys {
  private static final ByteBuddyProxyHelper PROXY_HELPER =
      new ByteBuddyProxyHelper(new ByteBuddyState());

  private ProxiedKeys() {}

  public abstract static class Entity {
    Long id;

    public Long getId() {
      return id;
    }
  }

  public static class ByGetter extends Entity {
    public ByGetter() {}

    public ByGetter(Long id) {
      this.id = id;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof ByGetter that && id.equals(that.getId());
    }

    @Override
    public int hashCode() {
      return id.hashCode();
    }
  }

  /** Its proxy equals it, but it does not equal its proxy. */
  public static class ByField extends Entity {
    public ByField() {}

    public ByField(Long id) {
      this.id = id;
    }

    @Override
    public boolean equals(Object other) {
      return other != null && getClass() == other.getClass() && id.equals(((ByField) other).id);
    }

    @Override
    public int hashCode() {
      return id.hashCode();
    }
  }

  /** Its proxy runs {@code equals} itself, without loading the entity. */
  public static class ByFinalEquals extends Entity {
    public ByFinalEquals() {}

    public ByFinalEquals(Long id) {
      this.id = id;
    }

    private static Class<?> getEntityClass(Object entity) {
      return entity instanceof HibernateProxy proxy
          ? proxy.getHibernateLazyInitializer().getPersistentClass()
          : entity.getClass();
    }

    @Override
    public final boolean equals(Object other) {
      return other != null
          && getEntityClass(this) == getEntityClass(other)
          && getId() != null
          && getId().equals(((ByFinalEquals) other).getId());
    }

    @Override
    public final int hashCode() {
      return 1;
    }
  }

  public static List<Entity> createEntities() {
    return List.of(new ByGetter(7L), new ByField(7L), new ByFinalEquals(7L));
  }

  public static HibernateProxy createProxy(Entity entity) {
    HibernateProxy proxy = createDetachedProxy(entity.getClass(), entity.id);
    proxy.getHibernateLazyInitializer().setImplementation(entity);
    return proxy;
  }

  /** Returns a proxy that has no session from which to load its entity. */
  static HibernateProxy createDetachedProxy(Class<? extends Entity> type, Long id) {
    var factory = new ByteBuddyProxyFactory(PROXY_HELPER);
    try {
      factory.postInstantiate(
          type.getName(), type, Set.of(HibernateProxy.class), type.getMethod("getId"), null, null);
    } catch (NoSuchMethodException e) {
      throw new LinkageError(e.getMessage(), e);
    }
    return factory.getProxy(id, null);
  }
}
