-- Replies with the KeyHistory of a key since a position. It is UNCHANGED if the key has only been
-- filled, and no change is in progress.
local cache, digest, since_position = unpack(ARGV, FIRST_ARG)

local key_id, cache_id = digest .. cache, WHOLE_CACHE .. cache
local accepted, cache_min_position, key_blocks, cache_blocks, key_lock, cache_lock = accept_request(
  read_state(CACHE_MIN_POSITION .. cache, FILL_BLOCKS .. key_id, FILL_BLOCKS .. cache_id,
    LOCK .. key_id, LOCK .. cache_id))
if not accepted then return reply(STALE) end
local index_start, last_change = unpack(call('ZMSCORE', CHANGE_INDEX, INDEX_START, key_id))
if (tonumber(last_change) or 0) > tonumber(since_position) then return reply(OK, 'WRITTEN') end
local is_unknown = key_blocks or cache_blocks or key_lock or cache_lock or not index_start
  or math.max(get_min_position(cache_min_position), index_start) > tonumber(since_position)
return reply(OK, is_unknown and 'UNKNOWN' or 'UNCHANGED')
