-- Revokes keys that the operation has only locked so far. Replies with the position, and each
-- key's sharers.
local fence_keys = {unpack(KEYS, FIRST_KEY)}
local operation_id, cache = unpack(ARGV, FIRST_ARG)
local digests = {unpack(ARGV, FIRST_ARG + 2)}

if not accept_request(read_state()) then return reply(STALE) end
local owner, updates = instance_id .. ':' .. operation_id, {}
local lock_fields = get_target_names(LOCK, digests, cache)
for i, lock in ipairs(call('HMGET', STATE, unpack(lock_fields))) do
  local _, lock_owner = parse_lock(lock)
  if lock_owner ~= owner then return reply(LOST) end
  updates[2 * i - 1], updates[2 * i] = lock_fields[i], CHANGING .. owner
end
call('DEL', unpack(fence_keys))
advance_position(unpack(updates))
local target_ids = get_target_names('', digests, cache)
index_changes(target_ids)
return reply(OK, last_position, unpack(find_sharers(target_ids)))
