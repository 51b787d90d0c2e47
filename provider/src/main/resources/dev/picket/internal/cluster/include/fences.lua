-- A fence is the epoch followed by last_position at its creation. It is created only while its key
-- is not changing, and every change advances last_position, so a fence never recurs.
local FENCE_TTL_MILLIS = '60000'

-- Returns the lowest valid position of a cache's fences, given its CACHE_MIN_POSITION value.
local function get_min_position(cache_min_position)
  return math.max(tonumber(min_position) or 0, tonumber(cache_min_position) or 0)
end

-- Returns the position of fence, or nil if it is missing or invalid.
local function parse_fence(fence, min_valid_position)
  if fence and sub(fence, 1, #epoch) == epoch then
    local position = tonumber(sub(fence, #epoch + 1))
    return position >= min_valid_position and position or nil
  end
end

local new_fence -- formatted once: no script advances last_position after creating a fence

local function create_fence(fence_key)
  new_fence = new_fence or format('%s%d', epoch, last_position)
  call('SET', fence_key, new_fence, 'PX', FENCE_TTL_MILLIS)
  return last_position
end
