# Redis, workers and Flower on one machine. docs/workers.md explains it.
#
#   printf 'REDIS_PASSWORD=%s\nFLOWER_PASSWORD=%s\n' $(openssl rand -hex 16) $(openssl rand -hex 16) > .env
#   docker compose up --build --detach --scale worker=4
#
# Ports are published on loopback only. To let other machines in, set REDIS_BIND or FLOWER_BIND in .env.
name: textcomb

x-textcomb: &textcomb
  build:
    context: .
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    redis:
      condition: service_healthy

x-broker: &broker redis://:${REDIS_PASSWORD:?set REDIS_PASSWORD in .env, as the top of this file shows}@redis:6379/0

services:
  redis:
    image: redis:8-alpine
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD}
      - --appendonly
      - "yes"
      - --save
      - ""
      - --rdbcompression  # textcomb has already compressed what it could
      - "no"
      - --auto-aof-rewrite-min-size  # a single job writes more than the default 64 MB
      - 1gb
      - --maxmemory
      - ${REDIS_MEMORY:-4gb}
      - --maxmemory-policy
      - noeviction
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: ["CMD-SHELL", "redis-cli ping | grep -q PONG"]
      interval: 5s
      start_period: 5m  # it may be reading a long append-only file
    ports: ["${REDIS_BIND:-127.0.0.1}:${REDIS_PORT:-6379}:6379"]
    restart: unless-stopped
    volumes: ["redis:/data"]

  worker:
    <<: *textcomb
    command: [textcomb, worker]
    environment:
      TEXTCOMB_BROKER: *broker
      TEXTCOMB_CONCURRENCY: ${WORKER_CONCURRENCY:-1}
      # For jobs that outgrow Redis (docs/stores.md): STORE=/store with STORE_FOLDER, or STORE=s3://BUCKET/PREFIX.
      TEXTCOMB_STORE: ${STORE:-}
      AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:-}
      AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:-}
      AWS_REGION: ${AWS_REGION:-}
      AWS_ENDPOINT_URL: ${AWS_ENDPOINT_URL:-}
    volumes: ["${STORE_FOLDER:-store}:/store"]
    healthcheck:
      # A worker touches this file each time it renews its leases.
      test: ["CMD-SHELL", "find $${TMPDIR:-/tmp} -maxdepth 2 -name alive -mmin -1 | grep -q ."]
      interval: 15s
      start_period: 10m  # on a processor unlike the builder's, the kernels compile again
    stop_grace_period: 1m

  flower:
    <<: *textcomb
    command: [textcomb, flower, --address, 0.0.0.0]
    environment:
      TEXTCOMB_BROKER: *broker
      TEXTCOMB_FLOWER_LOGIN: admin:${FLOWER_PASSWORD:?set FLOWER_PASSWORD in .env, as the top of this file shows}
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:5555/healthcheck')"]
      interval: 15s
      start_period: 1m
    ports: ["${FLOWER_BIND:-127.0.0.1}:${FLOWER_PORT:-5555}:5555"]

volumes:
  redis:
  store:
