-- Locks and revokes a whole cache. Its arguments, modes and reply are those of lock_keys.lua.
-- While keys are locked it replies BUSY but keeps the cache's lock, which blocks new key locks.
-- STATE can have millions of abandoned locks, so a run searches one slice, and may reply SCANNING.
local cache, _, operation_id, mode, priority, now_micros = unpack(ARGV, FIRST_ARG)
local REPAIR, RECOVER, OUTERMOST = 'REPAIR', 'RECOVER', 'OUTERMOST'
local NO_FENCE, TAKEN_OVER, DIGEST_LENGTH, SCAN_COUNT = -1, -3, 43, '20000'

local owner = instance_id .. ':' .. operation_id
local lock_field, queue_field = LOCK .. WHOLE_CACHE .. cache, QUEUE .. WHOLE_CACHE .. cache
local accepted, last_token, max_token, lock, queue, cursor =
  accept_request(read_state(LAST_TOKEN, MAX_TOKEN, lock_field, queue_field, LOCK_SCAN .. cache))
if not accepted then return reply(STALE) end
local token = math.max(last_token + 1, tonumber(now_micros))
if token > tonumber(max_token) then return reply(NO_TOKENS) end

local lock_state, lock_owner = parse_lock(lock)
if lock_state == ABANDONED then
  lock_state = REPAIRING
elseif lock_owner ~= owner then
  if mode == RECOVER or mode == REPAIR and lock then return reply(NOTHING_TO_LOCK) end
  local _, waiters_ahead = parse_owners(queue, owner)
  if lock or waiters_ahead > 0 and mode ~= REPAIR and priority == OUTERMOST then
    add_owner(queue_field, queue, owner)
    return reply(BUSY, waiters_ahead)
  end
  lock_state = LOCKED
end
remove_owner(queue_field, queue, owner)
cursor = lock_owner == owner and cursor or '0'

local next_cursor, locks = unpack(call('HSCAN', STATE, cursor, 'MATCH', LOCK .. '*', 'COUNT', SCAN_COUNT))
for i = 1, #locks, 2 do
  local target_id, value = sub(locks[i], #LOCK + 1), locks[i + 1]
  if sub(target_id, 1, 1) ~= WHOLE_CACHE and sub(target_id, DIGEST_LENGTH + 1) == cache
    and value ~= ABANDONED then
    -- The holder may need a nested lock. The next run checks the same slice.
    lock_state = lock_state == SEARCHING and LOCKED or lock_state
    call('HSET', STATE, lock_field, lock_state .. owner, LOCK_SCAN .. cache, cursor)
    return reply(BUSY, 0)
  end
end
-- Under LOCKED, a nested lock may have been added to an earlier slice.
local restarts = lock_state == LOCKED and cursor ~= '0'
if restarts or next_cursor ~= '0' then
  lock_state = lock_state == LOCKED and SEARCHING or lock_state
  call('HSET', STATE, lock_field, lock_state .. owner, LOCK_SCAN .. cache, restarts and '0' or next_cursor)
  return reply('SCANNING')
end
call('HDEL', STATE, LOCK_SCAN .. cache)

local taken_over = lock_state == REPAIRING
advance_position(LAST_TOKEN, format('%d', token),
  CACHE_MIN_POSITION .. cache, format('%d', last_position + 1),
  lock_field, (taken_over and REPAIRING or CHANGING) .. owner)
local has_listeners, event_count = 0, 0
return reply(OK, token, last_position, has_listeners, event_count,
  {taken_over and TAKEN_OVER or NO_FENCE, list_all_members()})
