package dev.picket.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import com.arjuna.ats.arjuna.common.arjPropertyManager;
import com.arjuna.ats.jta.TransactionManager;
import dev.picket.hibernate.Model.Product;
import dev.picket.testkit.Servers;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Properties;
import org.h2.jdbcx.JdbcDataSource;
import org.hibernate.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JtaTest {
  @Test
  void invalidationLastsUntilJtaCommitAfterSessionsClose(@TempDir Path log) throws Exception {
    arjPropertyManager.getCoordinatorEnvironmentBean().setTransactionStatusManagerEnable(false);
    System.setProperty("ObjectStoreEnvironmentBean.objectStoreDir", log.toString());
    var transactions = TransactionManager.transactionManager();
    var source = new JdbcDataSource();
    source.setURL(Node.createDatabaseUrl());
    Properties settings = Servers.shared().settings();
    var jta = Node.withSetting(settings, "hibernate.transaction.coordinator_class", "jta");
    jta.put(
        "hibernate.transaction.jta.platform",
        "org.hibernate.engine.transaction.jta.platform.internal.JBossStandAloneJtaPlatform");
    var xa = source.getXAConnection();
    try (var reader = new Node(source.getURL(), settings).createTables();
        var writer = new Node(source.getURL(), jta);
        Connection connection = xa.getConnection()) {
      long id = reader.insertProduct();
      reader.cacheProduct(id);

      transactions.begin();
      transactions.getTransaction().enlistResource(xa.getXAResource());
      try (Session first = writer.factory.withOptions().connection(connection).openSession()) {
        first.find(Product.class, id).setGeneration(2);
        first.flush();
      }
      reader.assertGeneration(id, 1);
      try (Session second = writer.factory.withOptions().connection(connection).openSession()) {
        assertThat(ReadKind.COLLECTION.readGeneration(second, id)).isEqualTo(2);
      }
      reader.assertGeneration(id, 1);
      transactions.commit();

      reader.assertGeneration(id, 2);
      reader.awaitHit(() -> reader.readGeneration(ReadKind.QUERY, id));
    } finally {
      xa.close();
    }
  }
}
