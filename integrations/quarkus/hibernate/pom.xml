<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.picket</groupId>
    <artifactId>picket-quarkus-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>picket-quarkus-hibernate</artifactId>
  <name>Picket for Quarkus's Hibernate: runtime</name>
  <description>A second-level cache that is right on many instances.</description>

  <dependencies>
    <dependency>
      <groupId>dev.picket</groupId>
      <artifactId>picket-quarkus</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.picket</groupId>
      <artifactId>picket-hibernate</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.quarkus</groupId>
      <artifactId>quarkus-hibernate-orm</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>io.quarkus</groupId>
        <artifactId>quarkus-extension-maven-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
