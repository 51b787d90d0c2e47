-- Revokes and writes one cache's keys in one step, without locks, for one or more operations. It
-- declines an operation, and changes none of its keys, if one has a lock, a waiter or another
-- sharer, or lacks its expected fence. It replies BUSY if that applies to the whole cache, or if
-- another instance has a listener.
--
-- Each operation has key_count cache keys. It begins with a key, its idempotency record, and an
-- argument, its deadline. Each of its cache keys then has two keys, its fence and its row, and four
-- arguments: its digest, its expected fence's position or ANY_FENCE, and the row's bytes and TTL.
--
-- The reply has the position, the generation, and a string for each operation: DECLINED, or for
-- each key FENCED if it has a new fence.
local cache, is_fill = ARGV[FIRST_ARG], ARGV[FIRST_ARG + 1] == 'FILL' -- marks ignore a fill
local key_count, FIRST_OPERATION = tonumber(ARGV[FIRST_ARG + 2]), FIRST_ARG + 3
local ANY_FENCE, RECORD_TTL_MILLIS = '', '15000'
local DECLINED, FENCED, UNFENCED = '', '1', '0'

local accepted, heartbeat_at, cache_lock, cache_queue, cache_fill_blocks, listeners,
  cache_min_position = accept_request(read_state(HEARTBEAT_AT, LOCK .. WHOLE_CACHE .. cache,
  QUEUE .. WHOLE_CACHE .. cache, FILL_BLOCKS .. WHOLE_CACHE .. cache, LISTENERS .. cache,
  CACHE_MIN_POSITION .. cache))
if not accepted then return reply(STALE) end
-- The record answers an operation that is sent again after a lost reply, which is never merged.
local committed_at = call('GET', KEYS[FIRST_KEY])
if committed_at then return reply(OK, tonumber(committed_at), UNREGISTERED, UNFENCED) end
if cache_lock or cache_queue or listeners then return reply(BUSY) end

-- These lists are indexed by the cache keys of all operations.
local target_ids, fields, count = {false}, {false, false, false}, 0
for operation = FIRST_OPERATION, #ARGV, 1 + 4 * key_count do
  for argument = operation + 1, operation + 4 * key_count, 4 do
    local target_id = ARGV[argument] .. cache
    count = count + 1
    target_ids[count], fields[3 * count - 2], fields[3 * count - 1], fields[3 * count] =
      target_id, LOCK .. target_id, QUEUE .. target_id, FILL_BLOCKS .. target_id
  end
end
local sharers, values = find_sharers(target_ids), call('HMGET', STATE, unpack(fields))
local own_entry = ' ' .. member_id .. ' '

local POSITION_INDEX, GENERATION_INDEX, results = 4, 5, reply(OK, 0, 0, DECLINED)
local changed_ids, cached_ids, position = {}, {}, nil
for operation = 0, count / key_count - 1 do
  -- The cache key i of this operation has KEYS from key + 2 * i - 1 and ARGV from argument + 4 * i - 3.
  local key, argument = FIRST_KEY + operation * (1 + 2 * key_count),
    FIRST_OPERATION + operation * (1 + 4 * key_count)
  -- A late commit has no lock to lose, and must not overwrite a later write.
  local can_commit, result = tonumber(heartbeat_at) <= tonumber(ARGV[argument]), DECLINED
  for i = 1, key_count do
    local index, expected = operation * key_count + i, ARGV[argument + 4 * i - 2]
    if sharers[index] ~= own_entry and sharers[index] ~= '' then
      for sharer in string.gmatch(sharers[index], '%d+') do
        can_commit = can_commit and sharer == member_id
      end
    end
    can_commit = can_commit and not values[3 * index - 2] and not values[3 * index - 1]
      and (expected == ANY_FENCE or tonumber(expected)
        == parse_fence(call('GET', KEYS[key + 2 * i - 1]), get_min_position(cache_min_position)))
  end
  if can_commit then
    position = position or advance_position()
    call('SET', KEYS[key], position, 'PX', RECORD_TTL_MILLIS)
    for i = 1, key_count do
      local index, fence_key = operation * key_count + i, KEYS[key + 2 * i - 1]
      write_row(KEYS[key + 2 * i], AUTHORITATIVE, ARGV[argument + 4 * i - 1], ARGV[argument + 4 * i])
      changed_ids[#changed_ids + 1] = target_ids[index]
      if cache_fill_blocks or values[3 * index] then
        call('DEL', fence_key)
        result = result .. UNFENCED
      else
        create_fence(fence_key)
        cached_ids[#cached_ids + 1], result = target_ids[index], result .. FENCED
      end
    end
  end
  results[GENERATION_INDEX + 1 + operation] = result
end
if not position then return reply(BUSY) end
if not is_fill then index_changes(changed_ids) end
results[POSITION_INDEX], results[GENERATION_INDEX] = last_position, add_sharer(cached_ids)
return results
