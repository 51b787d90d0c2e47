-- Sets the TTL of load locks, and renews their fences. A TTL of 0 deletes the load lock.
-- Keys: each cache key's fence and load lock.
-- Arguments: the action, then each cache key's operation ID and TTL in ms.
local action = ARGV[FIRST_ARG]
-- RELEASE also removes the owner, so that a late renewal has no effect.
local RELEASE, NO_OWNER = 'RELEASE', 'nobody'

if not accept_request(read_state()) then return reply(STALE) end
for offset = 0, #KEYS - FIRST_KEY, 2 do
  local fence_key, load_lock_key = unpack(KEYS, FIRST_KEY + offset, FIRST_KEY + offset + 1)
  local operation_id, ttl_millis = unpack(ARGV, FIRST_ARG + offset + 1, FIRST_ARG + offset + 2)
  call('PEXPIRE', fence_key, FENCE_TTL_MILLIS)
  local fence, owner = string.match(call('GET', load_lock_key) or '', '^(%S+) (%S+)$')
  if owner == instance_id .. ':' .. operation_id then
    if action == RELEASE then call('SET', load_lock_key, fence .. ' ' .. NO_OWNER) end
    call('PEXPIRE', load_lock_key, ttl_millis)
  end
end
return reply(OK)
