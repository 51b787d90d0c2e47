<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.picket</groupId>
    <artifactId>picket-quarkus-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>picket-quarkus-deployment</artifactId>
  <name>Picket for Quarkus: deployment</name>

  <dependencies>
    <dependency>
      <groupId>dev.picket</groupId>
      <artifactId>picket-quarkus</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-cache-deployment</artifactId>
    </dependency>

    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-junit-internal</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-rest-deployment</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.picket</groupId>
      <artifactId>picket-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>io.quarkus</groupId>
        <artifactId>quarkus-maven-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <environmentVariables>
            <PICKET_MAX_MEMORY>64M</PICKET_MAX_MEMORY>
            <PICKET_SERVICE_HOST>as Kubernetes would set it</PICKET_SERVICE_HOST>
          </environmentVariables>
          <systemPropertyVariables>
            <quarkus.http.host>127.0.0.1</quarkus.http.host>
            <quarkus.http.test-host>127.0.0.1</quarkus.http.test-host>
            <quarkus.http.test-port>0</quarkus.http.test-port>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
