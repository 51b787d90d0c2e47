-- Acquires load locks. A load lock names its fence, so invalidating the fence releases it.
-- Keys: each cache key's fence and load lock. Replies with a status for each.
local operation_id, ttl_millis, cache = unpack(ARGV, FIRST_ARG)
local expected_positions = {unpack(ARGV, FIRST_ARG + 3)}
local GRANTED, SUPERSEDED = 'GRANTED', 'SUPERSEDED' -- or BUSY

local accepted, cache_min_position = accept_request(read_state(CACHE_MIN_POSITION .. cache))
if not accepted then return reply(STALE) end
local statuses = {}
for i, expected_position in ipairs(expected_positions) do
  local fence_key, load_lock_key = unpack(KEYS, FIRST_KEY + 2 * (i - 1), FIRST_KEY + 2 * i - 1)
  local fence = call('GETEX', fence_key, 'PX', FENCE_TTL_MILLIS)
  if parse_fence(fence, get_min_position(cache_min_position)) ~= tonumber(expected_position) then
    statuses[i] = SUPERSEDED
  else
    local stored = call('GET', load_lock_key)
    local requested = fence .. ' ' .. instance_id .. ':' .. operation_id
    if stored and stored ~= requested and sub(stored, 1, #fence + 1) == fence .. ' ' then
      statuses[i] = BUSY
    else
      call('SET', load_lock_key, requested, 'PX', ttl_millis)
      statuses[i] = GRANTED
    end
  end
end
return reply(OK, unpack(statuses))
