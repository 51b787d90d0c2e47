<?xml version="1.0" encoding="UTF-8"?>
<persistence xmlns="https://jakarta.ee/xml/ns/persistence" version="3.2">
  <persistence-unit name="shop">
    <provider>org.hibernate.jpa.HibernatePersistenceProvider</provider>
    <jta-data-source>java:app/jdbc/shop</jta-data-source>
    <class>dev.picket.example.payara.transactions.Product</class>
    <exclude-unlisted-classes>true</exclude-unlisted-classes>
    <shared-cache-mode>ENABLE_SELECTIVE</shared-cache-mode>
    <properties>
      <property name="hibernate.cache.region.factory_class" value="picket"/>
      <!-- Payara would pass Hibernate's own classes to its enhancer, which fails. -->
      <property name="hibernate.enhancer.enableDirtyTracking" value="false"/>
      <property name="hibernate.enhancer.enableLazyInitialization" value="false"/>
      <property name="hibernate.transaction.jta.platform"
                value="org.hibernate.engine.transaction.jta.platform.internal.GlassFishJtaPlatform"/>
      <property name="hibernate.hbm2ddl.auto" value="create"/>
    </properties>
  </persistence-unit>
</persistence>
