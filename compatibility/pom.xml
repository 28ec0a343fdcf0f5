<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.evenkeel</groupId>
    <artifactId>evenkeel-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>evenkeel-compatibility</artifactId>
  <name>Evenkeel compatibility</name>
  <description>Runs the packaged jars on other Kafka releases, on other JVMs and in a Connect worker.</description>

  <properties>
    <!-- Each test starts JVMs of its own. -->
    <test.parallelism>2</test.parallelism>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.evenkeel</groupId>
      <artifactId>evenkeel-partitioners</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.evenkeel</groupId>
      <artifactId>evenkeel-local-kafka</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-streams</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-runtime</artifactId>
      <version>${kafka.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>older-kafka-releases</id>
            <phase>pre-integration-test</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>org.apache.kafka</groupId>
                  <artifactId>kafka-clients</artifactId>
                  <version>3.9.1</version>
                  <outputDirectory>${project.build.directory}/kafka/3.9.1</outputDirectory>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.kafka</groupId>
                  <artifactId>kafka-streams</artifactId>
                  <version>3.9.1</version>
                  <outputDirectory>${project.build.directory}/kafka/3.9.1</outputDirectory>
                </artifactItem>
                <artifactItem>
                  <groupId>org.rocksdb</groupId>
                  <artifactId>rocksdbjni</artifactId>
                  <version>7.9.2</version>
                  <outputDirectory>${project.build.directory}/kafka/3.9.1</outputDirectory>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.kafka</groupId>
                  <artifactId>kafka-clients</artifactId>
                  <version>4.0.0</version>
                  <outputDirectory>${project.build.directory}/kafka/4.0.0</outputDirectory>
                </artifactItem>
                <artifactItem>
                  <groupId>org.apache.kafka</groupId>
                  <artifactId>kafka-streams</artifactId>
                  <version>4.0.0</version>
                  <outputDirectory>${project.build.directory}/kafka/4.0.0</outputDirectory>
                </artifactItem>
                <artifactItem>
                  <groupId>org.rocksdb</groupId>
                  <artifactId>rocksdbjni</artifactId>
                  <version>9.7.3</version>
                  <outputDirectory>${project.build.directory}/kafka/4.0.0</outputDirectory>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
