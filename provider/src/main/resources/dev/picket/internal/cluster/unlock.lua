-- Releases an operation's locks, stores its rows and publishes its events. Replies OK only if it
-- still held all locks, followed by the generation, and for each key its fence's position or NO_FENCE.
--
-- cached_keys and row_flags have a character for each key: SET if the caller will cache its row, and
-- if the row is to be stored. Such a row's Redis key follows the fences, and its bytes and TTL
-- follow the digests.
local IDEMPOTENCY_RECORD, EVENTS = unpack(KEYS, FIRST_KEY, FIRST_KEY + 1)
local operation_id, mode, cache, cached_keys, row_role, row_flags, max_row_cache_bytes =
  unpack(ARGV, FIRST_ARG, FIRST_ARG + 6)
local FIRST_FENCE, FIRST_DIGEST, SET = FIRST_KEY + 2, FIRST_ARG + 7, '1'
local FIRST_ROW_KEY, FIRST_ROW = FIRST_FENCE + #cached_keys, FIRST_DIGEST + #cached_keys
local digests, row_count = {unpack(ARGV, FIRST_DIGEST, FIRST_ROW - 1)}, #KEYS - FIRST_ROW_KEY + 1
local FIRST_EVENT = FIRST_ROW + 2 * row_count
local ABANDON = 'ABANDON' -- leaves the keys that were changing for repair
local CONFIRM_REVOCATION = 'CONFIRM_REVOCATION' -- the caller has waited for the keys' sharers
local NO_FENCE, RECORD_TTL_MILLIS = -1, '15000'
local EVENT_OVERHEAD_BYTES, MAX_STREAM_BYTES, STREAM_TTL_MILLIS = 512, 32 * 1024 * 1024, 60000

local accepted, cache_lock, cache_fill_blocks, cache_min_position = accept_request(read_state(
  LOCK .. WHOLE_CACHE .. cache, FILL_BLOCKS .. WHOLE_CACHE .. cache, CACHE_MIN_POSITION .. cache))
if not accepted then return reply(STALE) end
local owner, status, lock_states = instance_id .. ':' .. operation_id, OK, {}
local lock_fields = get_target_names(LOCK, digests, cache)
for i, lock in ipairs(call('HMGET', STATE, unpack(lock_fields))) do
  local lock_state, lock_owner = parse_lock(lock)
  if lock_owner == owner then lock_states[i] = lock_state else status = LOST end
end
-- The record answers an unlock that is sent again after a lost reply.
local recorded_status = call('SET', IDEMPOTENCY_RECORD, status, 'NX', 'GET', 'PX', RECORD_TTL_MILLIS)
if recorded_status then return reply(recorded_status) end
if status ~= OK or mode == ABANDON then
  -- A key whose row this script has failed to write must not be served with its old one.
  local needs_repair = mode == ABANDON or row_role == AUTHORITATIVE and row_count > 0
  for i, lock_state in pairs(lock_states) do
    if needs_repair and lock_state ~= LOCKED then
      call('HSET', STATE, lock_fields[i], ABANDONED)
    else
      call('HDEL', STATE, lock_fields[i])
    end
  end
  return reply(status)
end
call('HDEL', STATE, unpack(lock_fields))

-- The row cache has a token bucket. It admits max_row_cache_bytes in the TTL of a row plus
-- BURST_MILLIS, which bounds the size of the rows that have not expired.
if row_count > 0 and row_role ~= AUTHORITATIVE then
  local BURST_MILLIS, ROW_OVERHEAD_BYTES, byte_count = 10000, 200, 0
  for i = 0, row_count - 1 do
    byte_count = byte_count + #KEYS[FIRST_ROW_KEY + i] + #ARGV[FIRST_ROW + 2 * i] + ROW_OVERHEAD_BYTES
  end
  local now_millis, empty_at = unpack(call('HMGET', STATE, HEARTBEAT_AT, ROW_BUCKET_EMPTY_AT))
  empty_at = math.max(tonumber(empty_at) or 0, (now_millis - BURST_MILLIS) * 1000)
    + math.ceil(1000 * (ARGV[FIRST_ROW + 1] + BURST_MILLIS) * byte_count / max_row_cache_bytes)
  if empty_at <= now_millis * 1000 then
    call('HSET', STATE, ROW_BUCKET_EMPTY_AT, format('%d', empty_at))
  else
    row_count = 0
  end
end
for i = 0, row_count - 1 do
  write_row(KEYS[FIRST_ROW_KEY + i], row_role, ARGV[FIRST_ROW + 2 * i], ARGV[FIRST_ROW + 2 * i + 1])
end

-- An event's ID is the size and the count of all events so far. The size bounds the stream in
-- bytes, and the count shows a reader how many it has missed.
for i = FIRST_EVENT, #ARGV do
  local event = ARGV[i]
  local total_bytes = call('HINCRBY', STATE, EVENT_BYTES, #event + EVENT_OVERHEAD_BYTES)
  call('XADD', EVENTS, 'MINID', format('%d', math.max(0, total_bytes - MAX_STREAM_BYTES)),
    format('%d-%d', total_bytes, call('HINCRBY', STATE, EVENT_COUNT, 1)),
    'epoch', epoch, 'cache', cache, 'by', instance_id, 'event', event)
  call('PEXPIRE', EVENTS, STREAM_TTL_MILLIS)
end

-- The second test also covers the unlock of a whole cache.
if cache_fill_blocks or cache_lock and parse_lock(cache_lock) ~= LOCKED then return reply(OK) end
local results, target_ids, revoked_ids, cached_ids = {}, get_target_names('', digests, cache), {}, {}
local fill_blocks = call('HMGET', STATE, unpack(get_target_names(FILL_BLOCKS, digests, cache)))
for i = 1, #digests do
  local fence_key, is_revoked = KEYS[FIRST_FENCE + i - 1], lock_states[i] ~= LOCKED
  if is_revoked and mode == CONFIRM_REVOCATION then revoked_ids[#revoked_ids + 1] = target_ids[i] end
  results[i] = NO_FENCE
  if not fill_blocks[i] and sub(cached_keys, i, i) == SET then
    -- A key that was only locked may still have its fence.
    results[i] = not is_revoked and parse_fence(call('GETEX', fence_key, 'PX', FENCE_TTL_MILLIS),
      get_min_position(cache_min_position)) or create_fence(fence_key)
    cached_ids[#cached_ids + 1] = target_ids[i]
  elseif not fill_blocks[i] and row_count > 0 and row_role ~= AUTHORITATIVE
    and sub(row_flags, i, i) == SET then
    create_fence(fence_key)
  end
end
-- Sharers are cleared only here, so the repair of an abandoned lock still finds them.
if #revoked_ids > 0 then
  for live_generation = oldest_generation, generation do
    call('HDEL', get_directory_key(live_generation), unpack(revoked_ids))
  end
end
return reply(OK, (add_sharer(cached_ids)), unpack(results))
