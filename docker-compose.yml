# Iriis on the production Temporal server. To begin:
#
#   (umask 077; printf '%s=%s\n' POSTGRES_PASSWORD "$(openssl rand -hex 24)" \
#                                NTFY_TOPIC "$(openssl rand -hex 24)" >> .env)
#   docker compose up --detach --build
#   docker compose exec api iriis sign-in
#
# Any other setting of Iriis may go in that .env too. Every port is on loopback.
name: iriis

x-lasting: &lasting
  restart: unless-stopped
  logging:
    driver: local # Rotated, unlike the default.

x-iriis: &iriis
  <<: *lasting
  build: .
  env_file:
    - path: .env
      required: false
  volumes:
    - home:/data
    - cache:/cache
  stop_grace_period: 30s

x-settings: &settings
  IRIIS_HOME: /data
  IRIIS_CACHE: /cache
  IRIIS_PORT: ${IRIIS_PORT:-8420}
  DATABASE_URL: postgresql://iriis:${POSTGRES_PASSWORD:?put it in .env, as letters and digits}@postgres/iriis
  TEMPORAL_ADDRESS: temporal:7233
  TEMPORAL_NAMESPACE: &namespace ${TEMPORAL_NAMESPACE:-default}
  TEMPORAL_UI_URL: http://127.0.0.1:${TEMPORAL_UI_PORT:-8233}
  OLLAMA_URL: ${OLLAMA_URL:-http://ollama:11434}
  NTFY_URL: ${NTFY_URL:-http://ntfy/${NTFY_TOPIC}}

x-after-servers: &after-servers
  postgres:
    condition: service_healthy
  temporal-namespace:
    condition: service_completed_successfully

x-temporal-tools: &temporal-tools
  image: temporalio/admin-tools:1.31.2
  restart: on-failure:5
  entrypoint: [sh]
  volumes:
    - ./temporal:/iriis:ro,z

x-check: &check
  interval: 10s
  timeout: 5s
  start_period: 2m

services:
  api:
    <<: *iriis
    command: [iriis, api]
    environment:
      <<: *settings
      IRIIS_HOST: 0.0.0.0
    ports:
      # The same inside and out, so that the links which Iriis prints work.
      - 127.0.0.1:${IRIIS_PORT:-8420}:${IRIIS_PORT:-8420}
    depends_on: *after-servers
    healthcheck: &iriis-check
      test: [CMD, iriis, health]
      interval: 30s
      timeout: 20s
      start_period: 30m # The first start may have to download the local model.

  worker:
    <<: *iriis
    command: [iriis, worker]
    scale: ${WORKER_SCALE:-2}
    environment:
      <<: *settings
      # Or a notification would link to this container's own address.
      IRIIS_HOST: 127.0.0.1
    depends_on:
      <<: *after-servers
      ollama:
        condition: service_healthy
        required: false
    healthcheck:
      <<: *iriis-check
      test: [CMD, iriis, health, --worker]

  postgres:
    <<: *lasting
    image: pgvector/pgvector:0.8.1-pg18
    command:
      - postgres
      - --max_connections=200 # Temporal takes up to 60, and each process of Iriis about 13.
      - --jit=off
      # Statements and error details would put the owner's words in the log.
      - --log_min_error_statement=panic
      - --log_error_verbosity=terse
    environment:
      POSTGRES_USER: iriis
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale-provider=builtin --builtin-locale=C.UTF-8
    volumes:
      - postgres:/var/lib/postgresql
    shm_size: 256mb
    stop_grace_period: 1m
    healthcheck:
      <<: *check
      # Over TCP, since the server that sets up a new volume listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=iriis]

  temporal-schema:
    <<: *temporal-tools
    command: [/iriis/schema.sh]
    environment:
      SQL_PASSWORD: ${POSTGRES_PASSWORD}
    depends_on:
      postgres:
        condition: service_healthy

  temporal:
    <<: *lasting
    image: temporalio/server:1.31.2
    environment:
      DB: postgres12
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: iriis
      POSTGRES_PWD: ${POSTGRES_PASSWORD}
      # For each of the server's four services.
      SQL_MAX_CONNS: 10
      SQL_MAX_IDLE_CONNS: 10
      SQL_VIS_MAX_CONNS: 4
      SQL_VIS_MAX_IDLE_CONNS: 4
      BIND_ON_IP: 0.0.0.0
      # The four are one process, and a container's address may change when it restarts.
      TEMPORAL_BROADCAST_ADDRESS: 127.0.0.1
      DYNAMIC_CONFIG_FILE_PATH: /iriis/dynamic.yaml
      LOG_LEVEL: warn
    volumes:
      - ./temporal:/iriis:ro,z
    depends_on:
      temporal-schema:
        condition: service_completed_successfully
    healthcheck:
      <<: *check
      test: [CMD, nc, -z, 127.0.0.1, "7233"]

  temporal-namespace:
    <<: *temporal-tools
    command: [/iriis/namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: *namespace
      TEMPORAL_RETENTION: ${TEMPORAL_RETENTION:-30d}
    depends_on:
      temporal:
        condition: service_healthy

  temporal-ui:
    <<: *lasting
    image: temporalio/ui:2.52.1
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_DEFAULT_NAMESPACE: *namespace
      TEMPORAL_DISABLE_WRITE_ACTIONS: "true"
    ports:
      - 127.0.0.1:${TEMPORAL_UI_PORT:-8233}:8080 # It has no key.
    depends_on:
      temporal:
        condition: service_healthy
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/"]

  ntfy:
    <<: *lasting
    image: binwiederhier/ntfy:v2.21.0
    command: [serve]
    environment:
      NTFY_CACHE_FILE: /var/lib/ntfy/cache.db
      NTFY_AUTH_FILE: /var/lib/ntfy/users.db
      # Only one topic is open, and its name is the secret.
      NTFY_AUTH_DEFAULT_ACCESS: deny-all
      NTFY_AUTH_ACCESS: "*:${NTFY_TOPIC:?put it in .env, as letters and digits that nobody could guess}:read-write"
      # An iPhone needs these two, from .env.
      NTFY_BASE_URL:
      NTFY_UPSTREAM_BASE_URL:
    volumes:
      - ntfy:/var/lib/ntfy
    ports:
      - 127.0.0.1:${NTFY_PORT:-8421}:80
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1/v1/health"]

  # One local model for all workers. With a provider's key, OLLAMA_SCALE=0 does without it.
  ollama:
    <<: *lasting
    scale: ${OLLAMA_SCALE:-1}
    image: ollama/ollama:0.24.0
    environment:
      OLLAMA_CONTEXT_LENGTH: 8192
      OLLAMA_NO_CLOUD: 1
    volumes:
      - ollama:/root/.ollama
    healthcheck:
      <<: *check
      test: [CMD, ollama, list]

volumes:
  home:
  cache:
  postgres:
  ntfy:
  ollama:
