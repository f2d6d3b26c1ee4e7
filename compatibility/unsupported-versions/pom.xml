<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.arknet</groupId>
    <artifactId>arknet-redis-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>unsupported-versions</artifactId>
  <description>Tests that an application on Boot 3 or Netty 4.1 is told what to change</description>

  <properties>
    <unpublished>true</unpublished>
    <spring-boot.version>3.5.16</spring-boot.version>
    <netty.version>4.1.141.Final</netty.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.arknet</groupId>
      <artifactId>arknet-redis-spring-data</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.arknet</groupId>
      <artifactId>arknet-redis-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
