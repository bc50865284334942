# fieldscore on a stock ClickHouse. Set FIELDSCORE_TOKEN and CLICKHOUSE_PASSWORD, then: docker compose up
services:
  fieldscore:
    build: .
    restart: unless-stopped
    ports:
      - "8080:8080"
    environment:
      FIELDSCORE_TOKEN: ${FIELDSCORE_TOKEN:?set it to a long random text, such as the output of openssl rand -hex 32}
      FIELDSCORE_READ_TOKEN: ${FIELDSCORE_READ_TOKEN:-}
      FIELDSCORE_CLICKHOUSE: clickhouse://fieldscore:${CLICKHOUSE_PASSWORD:?set it to random letters and digits}@clickhouse:9000/fieldscore
      FIELDSCORE_DEMO: ${FIELDSCORE_DEMO:-}
      FIELDSCORE_LOG_FORMAT: json
    volumes:
      - fieldscore:/data
    depends_on:
      clickhouse:
        condition: service_healthy

  # No port is published: only fieldscore reaches it.
  clickhouse:
    image: clickhouse/clickhouse-server:26.7
    restart: unless-stopped
    environment:
      CLICKHOUSE_DB: fieldscore
      CLICKHOUSE_USER: fieldscore
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?set it to random letters and digits}
    volumes:
      - clickhouse:/var/lib/clickhouse
    ulimits:
      nofile: 262144
    healthcheck:
      # By the service's name, because the server that first creates the database listens on loopback only.
      test: ["CMD-SHELL", 'clickhouse-client --host clickhouse --user "$$CLICKHOUSE_USER" --password "$$CLICKHOUSE_PASSWORD" --query "SELECT 1"']
      interval: 5s
      retries: 24

volumes:
  fieldscore:
  clickhouse:
