package dev.picket.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.picket.testkit.ProxiedServers;
import dev.picket.testkit.Servers;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A transaction on an instance that is partitioned from Redis, while another instance is not. */
@Timeout(120)
class TransactionOutageTest {
  private final String namespace = UUID.randomUUID().toString();
  private final ProxiedServers proxies = Servers.shared().proxied();
  private final ConfigurableApplicationContext isolated = startContext(proxies.settings(namespace));
  private final ConfigurableApplicationContext other =
      startContext(Servers.shared().settings(namespace));

  private ConfigurableApplicationContext startContext(Properties settings) {
    return ApplicationContexts.startContext(
        TagsTest.Application.class,
        settings,
        "database.url=jdbc:h2:mem:%s;DB_CLOSE_DELAY=-1".formatted(namespace));
  }

  @AfterEach
  void stopContexts() {
    other.close();
    isolated.close();
    proxies.close();
  }

  @Test
  void noOldEntryIsServedOnceTheTransactionHasEnded() {
    List<Integer> ids = IntStream.range(0, 8).boxed().toList();
    PriceService prices = isolated.getBean(PriceService.class);
    PriceService otherPrices = other.getBean(PriceService.class);
    prices.createTable(ids.size());
    ids.forEach(otherPrices::getPrice);
    ids.forEach(prices::getPrice);
    assertThat(ids).map(otherPrices::getPrice).containsOnly(100);
    assertThat(otherPrices.getSelectCount()).isEqualTo(ids.size());
    proxies.redis().cut();

    new TransactionTemplate(isolated.getBean(PlatformTransactionManager.class))
        .executeWithoutResult(
            _ -> ids.forEach(id -> prices.updateAndEvict(id, () -> prices.updatePrice(id, 200))));

    assertThat(ids).map(otherPrices::getPrice).containsOnly(200);
  }

  @Test
  void noTaggedEntryIsServedOnceAnInvalidationHasReturned() {
    TaggedService service = isolated.getBean(TaggedService.class);
    TaggedService otherService = other.getBean(TaggedService.class);
    for (int tenant = 0; tenant < 2; tenant++) {
      service.find(tenant, () -> "old");
      assertThat(otherService.find(tenant, () -> "miss")).isEqualTo("old");
    }
    proxies.redis().cut();

    service.invalidate(0, () -> {});
    assertThat(otherService.find(0, () -> "new")).isEqualTo("new");
    service.updateAndInvalidate(1, () -> {});
    assertThat(otherService.find(1, () -> "new")).isEqualTo("new");
  }
}
