-- Locks a key, increments its version, and sends a revocation to each other sharer. Replies with the
-- version and the number of revocations, or with nil if the key is locked.
local SHARERS, LOCK, VERSION = unpack(KEYS)
local inbox_prefix, instance_id, key, write_id = unpack(ARGV)

if not redis.call('SET', LOCK, '', 'NX') then return nil end
local revocation_count = 0
for _, sharer in ipairs(redis.call('SMEMBERS', SHARERS)) do
  if sharer ~= instance_id then
    redis.call('XADD', inbox_prefix .. sharer, 'MAXLEN', '~', '4096', '*', 'write', write_id, instance_id, key)
    revocation_count = revocation_count + 1
  end
end
return {redis.call('INCR', VERSION), revocation_count}
