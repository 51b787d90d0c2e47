-- Revokes the targets of a failed write, and gives them abandoned locks. It needs no token, so
-- other instances stop serving the targets even while Scylla is down. The reply has the position,
-- each target's sharers, and for each 1 if its lock is now abandoned or 0 if another operation has it.
local fence_keys = {unpack(KEYS, FIRST_KEY)}
local cache, digests = ARGV[FIRST_ARG], {unpack(ARGV, FIRST_ARG + 1)}
local is_whole_cache = digests[1] == WHOLE_CACHE

if not accept_request(read_state()) then return reply(STALE) end
local results = {}
for i, field in ipairs(get_target_names(LOCK, digests, cache)) do
  call('HSETNX', STATE, field, ABANDONED)
  results[i] = call('HGET', STATE, field) == ABANDONED and 1 or 0
end
call('DEL', unpack(fence_keys))
advance_position()
if is_whole_cache then
  call('HSET', STATE, CACHE_MIN_POSITION .. cache, format('%d', last_position))
end
local target_ids = get_target_names('', digests, cache)
index_changes(target_ids)
local sharers = is_whole_cache and {list_all_members()} or find_sharers(target_ids)
return reply(OK, last_position, sharers, unpack(results))
