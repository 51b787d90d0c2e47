<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.picket</groupId>
    <artifactId>picket-spring-versions</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>picket-spring-boot-4.0-test</artifactId>
  <name>Picket on Spring Boot 4.0</name>

  <properties>
    <spring-boot.version>4.0.10</spring-boot.version>
  </properties>
</project>
