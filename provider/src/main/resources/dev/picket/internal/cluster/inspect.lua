-- Replies with the instance that has locked a key, whether it is in doubt, whether it has a fill
-- block, the instance that has its load lock, and then its sharers. It changes nothing.
local fence_key, load_lock_key = unpack(KEYS, FIRST_KEY)
local cache, digest = unpack(ARGV, FIRST_ARG)

local key_id, cache_id = digest .. cache, WHOLE_CACHE .. cache
local accepted, key_lock, cache_lock, key_blocks, cache_blocks, cache_min_position = accept_request(
  read_state(LOCK .. key_id, LOCK .. cache_id, FILL_BLOCKS .. key_id, FILL_BLOCKS .. cache_id,
    CACHE_MIN_POSITION .. cache))
if not accepted then return reply(STALE) end
local lock_state, lock_owner = parse_lock(key_lock or cache_lock)
local fence, loader_id = string.match(call('GET', load_lock_key) or '', '^(%S+) ([^:]+)')
local is_loading = fence == call('GET', fence_key)
  and parse_fence(fence, get_min_position(cache_min_position))
local sharer_ids, sharers = ' ' .. find_sharers({key_id})[1] .. ' ', {}
for id, member in pairs(cmsgpack.unpack(call('HGET', STATE, MEMBERS))) do
  if string.find(sharer_ids, ' ' .. member.id .. ' ', 1, true) then sharers[#sharers + 1] = id end
end
table.sort(sharers)
return reply(OK, string.match(lock_owner or '', '^([^:]+):') or '',
  (lock_state == ABANDONED or lock_state == REPAIRING) and 1 or 0,
  (key_blocks or cache_blocks) and 1 or 0, is_loading and loader_id or '', unpack(sharers))
