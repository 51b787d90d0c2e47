# Alerting rules for Picket's meters. docs/metrics.md says what to do about each.
# They assume that the instances of one namespace are the targets of one job.
groups:
  - name: picket
    rules:
      - alert: PicketServerDown
        expr: picket_server_up == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.instance }} cannot reach {{ $labels.server }}'
          description: Writes fail, and reads fall back to their loaders. The health details have the error.

      - alert: PicketNotWritable
        expr: picket_writable == 0 unless on (job, instance, manager) picket_server_up == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.instance }} cannot write, although its servers are up'
          description: Redis has two primaries, or a new epoch is not yet active.

      - alert: PicketKeysInDoubt
        expr: picket_doubts > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.instance }} has {{ $value }} in-doubt keys or caches'
          description: The keys of failed writes are not being recovered, and read as misses.

      - alert: PicketSlowPeer
        expr: |
          sum by (job, peer) (rate(picket_acknowledgement_wait_for_seconds_total[5m]))
            / on (job) group_left ()
          (sum by (job) (rate(picket_cache_write_duration_seconds_count{mode="shared"}[5m])) > 0)
            > 0.01
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            Peer {{ $labels.peer }}
            {{ range printf "picket_identity{peer='%s'}" $labels.peer | query }}({{ .Labels.instance }}) {{ end }}delays
            the average write by {{ $value | humanizeDuration }}
          description: That instance acknowledges revocations late. Check its pauses, CPU and latency to Redis.

      - alert: PicketSlowWrites
        expr: |
          histogram_quantile(0.99,
            sum by (job, cache, le) (rate(picket_cache_write_duration_seconds_bucket{mode="shared"}[5m]))
          ) > 0.25
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: 'The p99 of writes to {{ $labels.cache }} is {{ $value | humanizeDuration }}'
          description: If no peer is slow, check the servers, contended keys, the CacheWriter and synchronous listeners.

      - alert: PicketHitRateFalling
        expr: |
          sum by (job, cache) (rate(cache_gets_total{result="hit"}[10m]))
            / (sum by (job, cache) (rate(cache_gets_total[10m])) > 1)
          < 0.8 *
          sum by (job, cache) (rate(cache_gets_total{result="hit"}[6h] offset 30m))
            / sum by (job, cache) (rate(cache_gets_total[6h] offset 30m))
          and on (job, cache) picket_cache_misses_total
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: 'The hit rate of {{ $labels.cache }} has fallen to {{ $value | humanizePercentage }}'
          description: It is below 80% of its earlier value. Check for evictions, clears and undecodable rows.
