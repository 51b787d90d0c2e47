cluster_name: picket-test
partitioner: org.apache.cassandra.dht.Murmur3Partitioner
endpoint_snitch: SimpleSnitch
dynamic_snitch: false
num_tokens: 1
auto_bootstrap: false

# Small buffers that still fit Scylla's maximum mutation size of 16 MiB.
commitlog_segment_size: 32MiB
commitlog_total_space: 512MiB
max_mutation_size: 16MiB
native_transport_max_frame_size: 16MiB
native_transport_max_request_data_in_flight: 256MiB
native_transport_max_request_data_in_flight_per_ip: 256MiB
internode_application_send_queue_reserve_endpoint_capacity: 128MiB
memtable_allocation_type: offheap_objects
memtable_heap_space: 128MiB
memtable_offheap_space: 384MiB
key_cache_size: 16MiB
counter_cache_size: 0MiB
index_summary_capacity: 16MiB
networking_cache_size: 64MiB
concurrent_reads: 8
concurrent_writes: 8
concurrent_counter_writes: 2
concurrent_materialized_view_writes: 2
concurrent_compactors: 1
native_transport_max_threads: 32
auto_snapshot: false

# Long timeouts, so that a busy test machine does not cause request failures.
read_request_timeout: 10s
range_request_timeout: 10s
write_request_timeout: 10s
batch_size_warn_threshold: 128KiB

# Guardrails that reject what Scylla rejects.
simplestrategy_enabled: false
partition_keys_in_select_fail_threshold: 100
in_select_cartesian_product_fail_threshold: 100
maximum_timestamp_fail_threshold: 3d
batch_size_fail_threshold: 1024KiB
