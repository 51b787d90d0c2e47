package dev.picket.hibernate;

import java.util.Map;
import org.junit.jupiter.api.BeforeAll;

class LocalModeTest extends AbstractRegionContractTest {
  @BeforeAll
  void openNode() {
    writer = new Node(databaseUrl, Map.of("hibernate.cache.auto_evict_collection_cache", true));
    reader = writer.createTables();
  }
}
