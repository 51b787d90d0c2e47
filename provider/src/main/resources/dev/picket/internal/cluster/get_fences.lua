-- Gets or creates the fences of one cache's keys, and registers the caller as their sharer.
-- lapsed_count is the number of keys that the caller has cached under a deleted generation.
--
-- Each cache key has three arguments: its digest, an operation ID and READ_ROW or not. Its keys are
-- its fence, its load lock unless the operation ID is NO_OPERATION, and with READ_ROW its row. The
-- operation gets a free load lock if the key has no row, or if that is unknown and the fence is new.
--
-- The reply has the generation, and three elements for each key: its fence's position or one of the
-- codes below, whether it got the load lock, and its row if that is known.
local cache, lapsed_count, load_lock_ttl_millis, row_role = unpack(ARGV, FIRST_ARG, FIRST_ARG + 3)
local NO_OPERATION, READ_ROW = '0', '1'
local AVAILABLE, IS_CHANGING, IS_FILL_BLOCKED, IS_IN_DOUBT = 0, -1, -2, -3 -- the lowest applies

local accepted, cache_min_position, cleared_at =
  accept_request(read_state(CACHE_MIN_POSITION .. cache, CLEARED_AT .. cache))
if not accepted then return reply(STALE) end
local min_valid_position, cache_availability = get_min_position(cache_min_position), nil
local GENERATION_INDEX, results, fenced_ids, key_index = 4, reply(OK, 0, 0, 0, 0), {}, FIRST_KEY
local result_index = GENERATION_INDEX + 1
for i = FIRST_ARG + 4, #ARGV, 3 do
  local target_id, operation_id, fence_key = ARGV[i] .. cache, ARGV[i + 1], KEYS[key_index]
  local position = parse_fence(call('GETEX', fence_key, 'PX', FENCE_TTL_MILLIS), min_valid_position)
  local result, has_load_lock, load_lock_key, row = position, false, nil, false
  if not position then
    local function get_availability(id)
      local values = call('HMGET', STATE, LOCK .. id, FILL_BLOCKS .. id)
      local lock_state = parse_lock(values[1])
      if lock_state == ABANDONED or lock_state == REPAIRING then return IS_IN_DOUBT end
      return values[2] and IS_FILL_BLOCKED or lock_state == CHANGING and IS_CHANGING or AVAILABLE
    end
    cache_availability = cache_availability or get_availability(WHOLE_CACHE .. cache)
    result = math.min(cache_availability, get_availability(target_id))
    if result == AVAILABLE then result = create_fence(fence_key) end
  end
  if operation_id ~= NO_OPERATION then
    key_index = key_index + 1
    load_lock_key = KEYS[key_index]
  end
  if ARGV[i + 2] == READ_ROW then
    key_index = key_index + 1
    row = read_row(KEYS[key_index], row_role, cleared_at, position)
  end
  if result >= 0 then
    fenced_ids[#fenced_ids + 1] = target_id
    local is_missing = row and #row <= #epoch + POSITION_LENGTH
    if load_lock_key and (is_missing or not row) then
      -- An evicted fence can be created again while it has a load lock, and a retry finds its own.
      local fence, stored = format('%s%d ', epoch, result), call('GET', load_lock_key) or ''
      local requested = fence .. instance_id .. ':' .. operation_id
      has_load_lock = stored == requested
        or (is_missing or not position) and sub(stored, 1, #fence) ~= fence
          and call('SET', load_lock_key, requested, 'PX', load_lock_ttl_millis)
    end
  end
  results[result_index], results[result_index + 1], results[result_index + 2] =
    result, has_load_lock and 1 or 0, row
  key_index, result_index = key_index + 1, result_index + 3
end
local registered_in, added_count = add_sharer(fenced_ids)
if lapsed_count ~= '0' and added_count > 0 then
  call('HINCRBY', STATE, RENEWED_COUNT, math.min(lapsed_count, added_count))
end
results[GENERATION_INDEX] = registered_in
return results
