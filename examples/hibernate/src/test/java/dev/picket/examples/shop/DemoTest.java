package dev.picket.examples.shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

/** The shared mode is tested with the region factory, whose servers this test need not start. */
class DemoTest {
  @Test
  void separateCachesSaveStatementsButAreStale() {
    Demo.RunResult uncached =
        Demo.runWorkload(Map.of("hibernate.cache.use_second_level_cache", "false"), 300);
    Demo.RunResult separate = Demo.runWorkload(Demo.createLocalSettings(), 300);
    assertThat(uncached.staleViews()).isZero();
    assertThat(separate.staleViews()).isPositive();
    assertThat(separate.statementCount()).isLessThan(uncached.statementCount() / 2);
  }
}
