package dev.picket.internal.key;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.internal.codec.CodecFixtures;
import dev.picket.internal.util.Reflection;
import java.util.List;
import java.util.function.UnaryOperator;
import javax.cache.CacheException;
import org.hibernate.Hibernate;
import org.junit.jupiter.api.Test;
import org.springframework.cache.interceptor.SimpleKey;

class ProxyKeysTest {
  private final KeyCodec keys = CodecFixtures.createCodecs().getKeyCodec();

  private void assertSameEntry(Object entity, Object proxy) {
    assertThat(keys.computeDigest(proxy))
        .isEqualTo(keys.computeDigest(entity))
        .isEqualTo(keys.computeDigest(keys.copyKey(proxy)));
    assertThat(keys.isStoredKeyOf(keys.encode(entity), proxy)).isTrue();
    assertThat(keys.isStoredKeyOf(keys.encode(proxy), entity)).isTrue();
  }

  @Test
  void proxyIsTheSameKeyAsItsEntity() {
    List<UnaryOperator<Object>> wrappers =
        List.of(
            key -> key,
            SimpleKey::new,
            key -> new SampleKeys.Point(1, key),
            key -> new SampleKeys.Column(new SampleKeys.Point(1, key)),
            Holder::new);
    for (ProxiedKeys.Entity entity : ProxiedKeys.createEntities()) {
      for (UnaryOperator<Object> wrapper : wrappers) {
        assertSameEntry(wrapper.apply(entity), wrapper.apply(ProxiedKeys.createProxy(entity)));
      }
    }
    assertThat(
            keys.areEqual(
                ProxiedKeys.createProxy(new ProxiedKeys.ByField(7L)), new ProxiedKeys.ByField(8L)))
        .isFalse();
  }

  @Test
  void proxyIsNotLoadedIfEqualsReadsOnlyItsId() {
    Object proxy = ProxiedKeys.createDetachedProxy(ProxiedKeys.ByFinalEquals.class, 7L);

    assertSameEntry(new ProxiedKeys.ByFinalEquals(7L), proxy);
    assertThat(Hibernate.isInitialized(proxy)).isFalse();
  }

  @Test
  void proxyInIgnoredFieldIsNotLoaded() {
    Object proxy = ProxiedKeys.createDetachedProxy(ProxiedKeys.ByField.class, 7L);

    assertSameEntry(new SampleKeys.Entity(1L, "a", null), new SampleKeys.Entity(1L, "a", proxy));
  }

  @Test
  void unloadableProxyIsRejectedWithReason() {
    Object proxy = ProxiedKeys.createDetachedProxy(ProxiedKeys.ByField.class, 7L);

    assertThatThrownBy(() -> keys.computeDigest(proxy))
        .isInstanceOf(CacheException.class)
        .hasMessageContaining("use its id as the key");
    assertThat(Reflection.isSame(keys.copyKey(proxy), proxy)).isTrue();
  }

  private record Holder(Object entity) {
    @Override
    public boolean equals(Object other) {
      return other instanceof Holder that && entity.equals(that.entity);
    }

    @Override
    public int hashCode() {
      return entity.hashCode();
    }
  }
}
