# A fleet on one host, with Jaeger and Prometheus. It needs Docker Engine 28 and cgroup v2.
#   export SKILLEFFECT_TOKEN=$(openssl rand -hex 16) NATS_PASSWORD=$(openssl rand -hex 16) REDIS_PASSWORD=$(openssl rand -hex 16)
#   docker compose -f ops/compose.yaml up --build
name: skilleffect

x-service: &service
  build: {context: .., dockerfile: ops/Dockerfile}
  # Root owns the container's cgroup, which the worker writes, and the others
  # share the store's files with the worker. It keeps no capability.
  user: "0"
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 30s
  environment: &environment
    SKILLEFFECT_NATS: nats://fleet:${NATS_PASSWORD:?choose a password of letters and digits}@nats:4222
    SKILLEFFECT_REDIS: redis://:${REDIS_PASSWORD:?choose a password of letters and digits}@redis:6379
    SKILLEFFECT_STORE: /store
    SKILLEFFECT_LOG_FORMAT: json
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: http://jaeger:4318/v1/traces
    OTEL_METRICS_EXPORTER: prometheus
    OTEL_EXPORTER_PROMETHEUS_HOST: 0.0.0.0
  volumes: ["store:/store"]
  healthcheck:
    test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9464/readyz"]
    interval: 10s
  depends_on:
    nats: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  gateway:
    <<: *service
    command: [skilleffect, serve, --gateway-only, --listen, "0.0.0.0:7317"]
    environment:
      <<: *environment
      SKILLEFFECT_TOKEN: ${SKILLEFFECT_TOKEN:?choose a token}
    ports: ["127.0.0.1:7317:7317"]

  admitter:
    <<: *service
    command: [admitter, --budget, "${BUDGET:-2GiB}"]

  worker:
    <<: *service
    command: [worker, --memory, "${BUDGET:-2GiB}"]
    cgroup: private
    security_opt: ["no-new-privileges:true", "writable-cgroups=true"]
    # The second volume takes spills and staged outputs.
    volumes: ["store:/store", /var/tmp]
    stop_grace_period: 11m

  publisher:
    <<: *service
    command: [publisher]

  nats:
    image: nats:2.15-alpine
    command: [--config, /etc/skilleffect/nats.conf]
    configs: [{source: nats, target: /etc/skilleffect/nats.conf}]
    volumes: ["nats:/data"]
    restart: unless-stopped
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      interval: 2s

  redis:
    image: redis:7-alpine
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction, --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    volumes: ["redis:/data"]
    restart: unless-stopped
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 2s

  jaeger:
    image: jaegertracing/all-in-one:1.75.0
    ports: ["127.0.0.1:16686:16686"]
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes: ["./prometheus:/etc/prometheus:ro"]
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

configs:
  # Only the services reach this server, so it needs no accounts for tenants.
  nats:
    content: |
      http: "127.0.0.1:8222"
      jetstream { store_dir: "/data", sync_interval: always }
      authorization { user: fleet, password: "${NATS_PASSWORD:?}" }

volumes:
  store:
  nats:
  redis:
