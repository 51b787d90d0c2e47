# Redis and a real Scylla, to run the tests against. See docs/testing.md.
# This file has not been run yet.
#
# Neither server has a password, so their ports are published on loopback only.
name: picket

services:
  redis:
    image: redis:8
    command: ["redis-server", "--save", ""]
    ports: ["127.0.0.1:6379:6379"]
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 2s
      retries: 30

  scylla:
    image: scylladb/scylla:2026.3
    command:
      - --smp=2
      - --memory=2G
      - --overprovisioned=1
      - --developer-mode=1
      # Clients are on the host, which may have no route to the container's own address.
      - --broadcast-rpc-address=127.0.0.1
      # Otherwise the image reports to its makers.
      - --disable-version-check
    ports: ["127.0.0.1:9042:9042"]
    healthcheck:
      test: ["CMD-SHELL", "cqlsh \"$$(hostname -i)\" -e 'SELECT release_version FROM system.local'"]
      interval: 5s
      timeout: 15s
      retries: 60
