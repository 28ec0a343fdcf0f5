# Kafka, Confluent's Schema Registry and the demo: docker compose up
# The broker and the registry keep running afterwards, on localhost:9092 and localhost:8081.
services:
  kafka:
    image: apache/kafka:4.4.0
    ports:
      - "127.0.0.1:9092:9092"
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INNER
      KAFKA_LISTENERS: INNER://:19092,OUTER://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INNER://kafka:19092,OUTER://localhost:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INNER:PLAINTEXT,OUTER:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "600"
      KAFKA_LOG_DIRS: /tmp/kraft-combined-logs
    healthcheck:
      test: /opt/kafka/bin/kafka-broker-api-versions.sh --bootstrap-server kafka:19092
      interval: 5s
      timeout: 15s
      retries: 20

  registry:
    image: confluentinc/cp-schema-registry:8.3.0
    depends_on:
      kafka:
        condition: service_healthy
    ports:
      - "127.0.0.1:8081:8081"
    environment:
      SCHEMA_REGISTRY_HOST_NAME: registry
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: kafka:19092
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
    healthcheck:
      test: ub http-ready http://localhost:8081/subjects 5
      interval: 5s
      timeout: 10s
      retries: 30

  demo:
    image: maven:3.9-eclipse-temurin-17
    depends_on:
      kafka:
        condition: service_healthy
      registry:
        condition: service_healthy
    volumes:
      - .:/source:ro
      - maven:/root/.m2
    working_dir: /evenkeel
    # It builds a copy, so that nothing in the checkout comes to belong to root.
    entrypoint:
      - sh
      - -c
      - tar -C /source --exclude=.git --exclude=target -cf - . | tar -xf - && exec "$$0" "$$@"
    command: ./evenkeel demo --bootstrap-server kafka:19092 --schema-registry-url http://registry:8081

volumes:
  maven:
