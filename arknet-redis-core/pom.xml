<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.arknet</groupId>
    <artifactId>arknet-redis-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>arknet-redis-core</artifactId>
  <description>The client: Netty, no Spring</description>

  <dependencies>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-all</artifactId>
      <!-- What a Redis client never loads: four fifths of Netty's weight. -->
      <exclusions>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-classes-quic</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-compression</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-dns</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-haproxy</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-http</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-http2</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-http3</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-marshalling</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-memcache</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-mqtt</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-native-quic</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-protobuf</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-redis</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-smtp</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-socks</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-stomp</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-codec-xml</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-handler-proxy</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-handler-ssl-ocsp</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-resolver-dns</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-resolver-dns-classes-macos</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-resolver-dns-native-macos</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-transport-classes-io_uring</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-transport-native-io_uring</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-transport-rxtx</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-transport-sctp</artifactId></exclusion>
        <exclusion><groupId>io.netty</groupId><artifactId>netty-transport-udt</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>io.projectreactor</groupId>
      <artifactId>reactor-core</artifactId>
      <optional>true</optional>
    </dependency>

    <!-- Only so that the reactor builds the generator first. -->
    <dependency>
      <groupId>io.arknet</groupId>
      <artifactId>arknet-redis-codegen</artifactId>
      <version>${project.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.arknet</groupId>
      <artifactId>arknet-redis-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>io.arknet</groupId>
              <artifactId>arknet-redis-codegen</artifactId>
              <version>${project.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <!-- This allocator counts the bytes in use, so a leaked buffer shows without waiting for the GC. -->
            <io.netty.allocator.type>unpooled</io.netty.allocator.type>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <!-- WeightIT weighs the jars that this lists, once the core's own has been built. -->
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>pre-integration-test</phase>
            <goals><goal>list</goal></goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputAbsoluteArtifactFilename>true</outputAbsoluteArtifactFilename>
              <outputEncoding>UTF-8</outputEncoding>
              <outputFile>${project.build.directory}/runtime-dependencies.txt</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <executions>
          <execution>
            <goals><goal>integration-test</goal><goal>verify</goal></goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
