# Runs the test suite against the Redis and the real Scylla of compose.yaml.
# This workflow has not been run yet.
name: Scylla

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      PICKET_TEST_REDIS_URL: redis://127.0.0.1:6379
      PICKET_TEST_CQL: 127.0.0.1:9042
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      - uses: actions/setup-java@v6
        with:
          distribution: temurin
          java-version: 25
          cache: maven

      - name: Install Maven 3.10
        working-directory: ${{ runner.temp }}
        env:
          MAVEN: 3.10.3
        run: |
          mvn -B -q dependency:unpack "-Dartifact=org.apache.maven:apache-maven:$MAVEN:tar.gz:bin" -DoutputDirectory="$PWD"
          echo "$PWD/apache-maven-$MAVEN/bin" >> "$GITHUB_PATH"

      # First, because the package briefly starts a service on the port that Compose publishes.
      - name: Install redis-server, for the tests that start their own
        run: bin/ensure-redis

      - run: docker compose up --wait

      - run: bin/test --no-transfer-progress

      - if: failure()
        run: docker compose logs
