<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.picket</groupId>
    <artifactId>picket-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>picket-bom</artifactId>
  <packaging>pom</packaging>
  <name>Picket BOM</name>
  <description>One version for all of Picket's jars.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.picket</groupId>
        <artifactId>picket-jcache</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.picket</groupId>
        <artifactId>picket-hibernate</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.picket</groupId>
        <artifactId>picket-spring-boot</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.picket</groupId>
        <artifactId>picket-cdi</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.picket</groupId>
        <artifactId>picket-quarkus</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.picket</groupId>
        <artifactId>picket-quarkus-deployment</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.picket</groupId>
        <artifactId>picket-quarkus-hibernate</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.picket</groupId>
        <artifactId>picket-quarkus-hibernate-deployment</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- Installs this without its parent, whose versions of other libraries an import would impose. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <version>1.9.0</version>
        <configuration>
          <updatePomFile>true</updatePomFile>
          <outputDirectory>${project.build.directory}</outputDirectory>
          <pomElements>
            <name>interpolate</name>
            <description>interpolate</description>
            <dependencyManagement>interpolate</dependencyManagement>
            <dependencies>remove</dependencies>
            <profiles>remove</profiles>
          </pomElements>
        </configuration>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>flatten</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
