-- Locks a batch of one cache's keys, and issues their token.
--
-- An operation joins the queues of all its keys in one step, so two operations have the same order
-- in every queue and cannot deadlock. BUSY comes with the number of operations ahead of the caller.
--
-- row_flags has a character for each key: READ_ROW if the reply should have its row, whose Redis key
-- then follows the fences.
local cache, previous_fences, operation_id, mode, priority, now_micros, row_role, row_flags =
  unpack(ARGV, FIRST_ARG, FIRST_ARG + 7)
local fence_keys = {unpack(KEYS, FIRST_KEY, FIRST_KEY + #row_flags - 1)}
local FIRST_DIGEST, READ_ROW = FIRST_ARG + 8, '1'
local digests = {unpack(ARGV, FIRST_DIGEST, FIRST_DIGEST + #fence_keys - 1)}
-- For each key: its fence's position in a fill, or its own operation ID in BATCHED_OVERWRITE.
local details = {unpack(ARGV, FIRST_DIGEST + #fence_keys)}

-- Modes that lock all keys or none, and wait in the keys' queues:
local DECIDE, OVERWRITE = 'DECIDE', 'OVERWRITE' -- only locks; also revokes
-- Modes that skip keys:
local FILL, REPLACE = 'FILL', 'REPLACE' -- revoke keys whose fence is valid; marks see only REPLACE
local TRY = 'TRY' -- only locks, and only free keys
local REPAIR, RECOVER = 'REPAIR', 'RECOVER' -- revoke free and abandoned keys; only abandoned ones
local BATCHED_OVERWRITE = 'BATCHED_OVERWRITE' -- revokes free keys, each for its own operation
-- Only OUTERMOST waits for the operations that queued before it.
local OUTERMOST, NESTED = 'OUTERMOST', 'NESTED'
local READ_FENCES = 'READ_FENCES'
-- For each key the reply has its previous fence's position or one of these, its sharers, and its
-- row if that is known.
local NO_FENCE, NOT_LOCKED, TAKEN_OVER = -1, -2, -3
local WAITERS_BEHIND_CLEAR, MAX_CACHE_QUEUE_BYTES = 100, 1024

local owner, cache_queue_field = instance_id .. ':' .. operation_id, QUEUE .. WHOLE_CACHE .. cache
local accepted, last_token, max_token, event_count, cache_lock, cache_queue, listeners,
  cache_min_position, cleared_at = accept_request(read_state(LAST_TOKEN, MAX_TOKEN, EVENT_COUNT,
  LOCK .. WHOLE_CACHE .. cache, cache_queue_field, LISTENERS .. cache, CACHE_MIN_POSITION .. cache,
  CLEARED_AT .. cache))
if not accepted then return reply(STALE) end
local token = math.max(last_token + 1, tonumber(now_micros))
if token > tonumber(max_token) then return reply(NO_TOKENS) end
if cache_lock == ABANDONED then return reply(NEEDS_REPAIR, WHOLE_CACHE) end
local uses_queues = mode == DECIDE or mode == OVERWRITE
-- A clear that waits for the caller's outer lock must not block its nested one.
if cache_lock and (parse_lock(cache_lock) ~= LOCKED or priority ~= NESTED) then
  -- A few waiters in the cache's queue are enough to delay the next clear.
  if uses_queues and #(cache_queue or '') < MAX_CACHE_QUEUE_BYTES then
    add_owner(cache_queue_field, cache_queue, owner)
  end
  return reply(BUSY, WAITERS_BEHIND_CLEAR)
end
remove_owner(cache_queue_field, cache_queue, owner)

local is_batched, is_fill = mode == BATCHED_OVERWRITE, mode == FILL or mode == REPLACE
local is_repair, revokes = mode == REPAIR or mode == RECOVER, mode ~= DECIDE and mode ~= TRY
local lock_fields = get_target_names(LOCK, digests, cache)
local queue_fields = get_target_names(QUEUE, digests, cache)
local locks = call('HMGET', STATE, unpack(lock_fields))
local queues = call('HMGET', STATE, unpack(queue_fields))
local fences = previous_fences == READ_FENCES and call('MGET', unpack(fence_keys)) or {}
local min_valid_position = get_min_position(cache_min_position)

local updates = {LAST_TOKEN, format('%d', token)}
local locked_ids, locked_results, locked_fence_keys = {}, {}, {}
local results, abandoned_digests, is_busy, waiters_ahead = {}, {}, false, 0
for i, digest in ipairs(digests) do
  local lock_state, lock_owner = parse_lock(locks[i])
  local position = parse_fence(fences[i], min_valid_position)
  local key_owner = is_batched and instance_id .. ':' .. details[i] or owner
  -- A request that is sent again after a lost reply finds its own lock.
  local is_retry = lock_owner == key_owner
  if queues[i] and uses_queues and priority == OUTERMOST and not is_retry then
    waiters_ahead = math.max(waiters_ahead, (select(2, parse_owners(queues[i], owner))))
  end
  local is_held = lock_state and not is_retry and lock_state ~= ABANDONED
  if not is_retry and (is_fill and position ~= tonumber(details[i])
    or is_batched and (lock_state or queues[i]) or mode == RECOVER and lock_state ~= ABANDONED
    or is_held and (mode == TRY or is_repair)) then
    results[i] = {NOT_LOCKED, ''}
  elseif is_held then
    is_busy = true
  elseif lock_state == ABANDONED and not is_repair then
    abandoned_digests[#abandoned_digests + 1] = digest
  else
    if not is_retry then lock_state = lock_state and REPAIRING or revokes and CHANGING or LOCKED end
    results[i] = {lock_state == REPAIRING and TAKEN_OVER or position or NO_FENCE, ''}
    locked_ids[#locked_ids + 1], locked_results[#locked_ids + 1] = digest .. cache, results[i]
    locked_fence_keys[#locked_fence_keys + 1] = fence_keys[i]
    updates[#updates + 1] = lock_fields[i]
    updates[#updates + 1] = lock_state .. key_owner
  end
end
if #abandoned_digests > 0 then return reply(NEEDS_REPAIR, table.concat(abandoned_digests)) end
is_busy = is_busy or waiters_ahead > 0
if uses_queues then
  local update_queue = is_busy and add_owner or remove_owner
  for i, field in ipairs(queue_fields) do update_queue(field, queues[i], owner) end
end
if is_busy then return reply(BUSY, waiters_ahead) end
if #locked_ids == 0 then return reply(NOTHING_TO_LOCK) end

local SHARERS, ROW, row_key_index = 2, 3, FIRST_KEY + #fence_keys
for i = 1, KEYS[row_key_index] and #row_flags or 0 do
  if sub(row_flags, i, i) == READ_ROW then
    results[i][ROW] = results[i][1] ~= NOT_LOCKED and read_row(KEYS[row_key_index], row_role,
      cleared_at, parse_fence(fences[i], min_valid_position))
    row_key_index = row_key_index + 1
  end
end

local revoked_at, has_remote_listeners = 0, 0
if revokes then
  call('DEL', unpack(locked_fence_keys))
  advance_position(unpack(updates))
  revoked_at = last_position
  for i, sharers in ipairs(find_sharers(locked_ids)) do locked_results[i][SHARERS] = sharers end
  if mode ~= FILL then index_changes(locked_ids) end
else
  call('HSET', STATE, unpack(updates))
end
if listeners then
  for listener in string.gmatch(listeners, '%S+') do
    if sub(listener, 1, #instance_id) ~= instance_id then has_remote_listeners = 1 end
  end
end
return reply(OK, token, revoked_at, has_remote_listeners, tonumber(event_count), unpack(results))
