package dev.picket.contract;

import static dev.picket.contract.support.CacheConfigs.newConfig;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.picket.MethodCache;
import dev.picket.contract.support.AbstractContractTest;
import dev.picket.contract.support.CacheFixture;
import dev.picket.contract.support.Deployment;
import dev.picket.contract.support.RecordingListener;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import javax.cache.CacheException;
import javax.cache.configuration.MutableConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The {@code value-codec} and {@code compression} settings of a cache. */
@ParameterizedClass
@EnumSource(
    value = Deployment.class,
    names = {"LOCAL", "TWO_INSTANCES", "TWO_INSTANCES_REDIS_ALONE"})
class CodecContractTest extends AbstractContractTest {
  private static final String JSON = "defaults.value-codec=json";
  private static final String LZ4 = "defaults.compression=lz4";

  record Order(
      long id, List<BigDecimal> prices, Map<LocalDate, Object> events, Optional<String> note) {}

  private static Order createOrder() {
    return new Order(
        1,
        new ArrayList<>(List.of(new BigDecimal("1.50"))),
        Map.of(LocalDate.EPOCH, 1L),
        Optional.empty());
  }

  @Test
  void jsonValueIsEqualOnEveryInstanceAndEachHitIsCopy() {
    var pair =
        fixture.createPair(
            new MutableConfiguration<String, Order>().setTypes(String.class, Order.class), JSON);
    Order order = createOrder();
    pair.a().put("k", order);
    order.prices().clear();

    for (var cache : List.of(pair.a(), pair.b())) {
      cache.get("k").prices().clear();
      assertThat(cache.get("k")).isEqualTo(createOrder());
    }
    assertThat(pair.b().replace("k", createOrder(), order)).isTrue();
    assertThat(pair.a().get("k").prices()).isEmpty();
  }

  @Test
  void methodCacheStoresNullAndAllowedClasses() throws Exception {
    var pair =
        fixture.createPair(
            new MutableConfiguration<>(), JSON, "serial-filter=dev.picket.contract.*");
    MethodCache writer = pair.a().unwrap(MethodCache.class);
    MethodCache reader = pair.b().unwrap(MethodCache.class);
    writer.call("null", () -> null);
    writer.call("orders", () -> List.of(createOrder()));

    assertThat(reader.call("null", () -> "miss")).isNull();
    assertThat(reader.call("orders", () -> "miss")).isEqualTo(List.of(createOrder()));
  }

  @Test
  void rejectedJsonValueChangesNothing() {
    var pair = fixture.createPair(new MutableConfiguration<String, Object>(), JSON);
    pair.a().put("k", 1L);

    assertThatThrownBy(() -> pair.a().put("k", createOrder()))
        .isInstanceOf(CacheException.class)
        .hasMessageContainingAll(Order.class.getName(), "picket.serial-filter");
    assertThat(pair.b().get("k")).isEqualTo(1L);
  }

  @Test
  void cacheCodecOverridesManagerCodec() {
    String name = CacheFixture.newCacheName();
    var manager = fixture.newManager("value-codec=json", "caches." + name + ".value-codec=plain");
    var config = new MutableConfiguration<String, AtomicLong>();
    var plain = fixture.createNamedCache(manager, name, config);
    var json = fixture.createNamedCache(manager, name + "-other", config);
    plain.put("k", new AtomicLong(1));

    assertThat(plain.get("k")).hasValue(1);
    assertThatThrownBy(() -> json.put("k", new AtomicLong(1)))
        .hasMessageContaining("the json codec does not support");
  }

  @Test
  void entriesAndEventsUseCacheCodecAndCompression() {
    String large = "large".repeat(1000);
    var pair = fixture.createPair(newConfig(), JSON, LZ4);
    var listener = RecordingListener.registerOn(pair.b());
    pair.a().put("k", large);
    assertThat(pair.b().get("k")).isEqualTo(large);
    pair.a().put("k", "small");

    listener.awaitEvents("CREATED k " + large, "UPDATED k " + large + ">small");
    assertThat(pair.b().get("k")).isEqualTo("small");
  }

  @Test
  void invalidSettingFailsManagerCreation() {
    assertThatThrownBy(() -> fixture.newManager("caches.c.value-codec=jsno"))
        .isInstanceOf(CacheException.class)
        .hasMessageContainingAll("picket.caches.c.value-codec", "jsno");
    assertThatThrownBy(() -> fixture.newManager("caches.c.compression=zip"))
        .isInstanceOf(CacheException.class)
        .hasMessageContainingAll("picket.caches.c.compression", "none or lz4");
  }
}
