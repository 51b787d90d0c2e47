<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- Runs the Spring module's tests on each older Boot 4. It has no parent, since the versions
       that picket-parent manages would win over those of Boot's BOM. -->
  <groupId>dev.picket</groupId>
  <artifactId>picket-spring-versions</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>
  <name>Picket on older Spring Boot versions</name>

  <modules>
    <module>boot-4.0</module>
    <module>boot-4.1</module>
  </modules>

  <properties>
    <!-- Each module overrides it. -->
    <spring-boot.version>4.2.0</spring-boot.version>
    <maven.compiler.release>25</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <spring.tests>${project.basedir}/../../spring/src/test</spring.tests>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-dependencies</artifactId>
        <version>${spring-boot.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>dev.picket</groupId>
      <artifactId>picket-spring-boot</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.picket</groupId>
      <artifactId>picket-testkit</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-test</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.picket</groupId>
      <artifactId>picket-hibernate</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-orm</artifactId>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
    </dependency>
    <dependency>
      <groupId>io.projectreactor</groupId>
      <artifactId>reactor-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>context-propagation</artifactId>
    </dependency>
  </dependencies>

  <build>
    <testSourceDirectory>${spring.tests}/java</testSourceDirectory>
    <testResources>
      <testResource>
        <directory>${spring.tests}/resources</directory>
      </testResource>
    </testResources>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <configuration>
            <testIncludes>
              <include>**/AsynchronousMethodsTest.java</include>
              <include>**/AutoConfigurationTest.java</include>
              <include>**/CacheContractTest.java</include>
              <include>**/HibernateAutoConfigurationTest.java</include>
              <include>**/TagsTest.java</include>
              <include>**/TagValidationTest.java</include>
              <include>**/TransactionsTest.java</include>
              <include>**/TaggedService.java</include>
              <include>**/ApplicationContexts.java</include>
              <include>**/PriceService.java</include>
              <include>**/CachedService.java</include>
              <include>**/UpdateVariant.java</include>
            </testIncludes>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
            <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
          <configuration>
            <skipIfEmpty>true</skipIfEmpty>
          </configuration>
        </plugin>
        <!-- For mvn spotless:apply at the root. The Spring module formats these sources. -->
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
