-- The minimum Redis commands of each of Picket's scripts, without validation or idempotency records.
local STATE_KEY, LOG_KEY = KEYS[1], KEYS[2]
local fence_keys = {unpack(KEYS, 3)}
-- 'fence', 'lock', 'revoke', 'overwrite' (lock and revoke) or 'unlock'
local step = ARGV[1]
local FENCE_TTL_MILLIS, MAX_LOG_LENGTH, DIGEST_BYTES = 60000, 16384, 32
local call = redis.call

if step == 'fence' or step == 'unlock' then
  if step == 'unlock' then call('HDEL', STATE_KEY, unpack(fence_keys)) end
  local fences = {}
  for i, fence_key in ipairs(fence_keys) do
    fences[i] = step == 'fence' and call('GETEX', fence_key, 'PX', FENCE_TTL_MILLIS)
    if not fences[i] then
      call('SET', fence_key, 1, 'PX', FENCE_TTL_MILLIS)
      fences[i] = 1
    end
  end
  return fences
end

for _, fence_key in ipairs(fence_keys) do
  call('HSET', STATE_KEY, fence_key, step)
end
if step ~= 'lock' then
  call('DEL', unpack(fence_keys))
  local digests = string.rep('d', DIGEST_BYTES * #fence_keys)
  call('XADD', LOG_KEY, 'MAXLEN', '~', MAX_LOG_LENGTH, '*', 'digests', digests)
end
return step == 'revoke' and 0 or call('HINCRBY', STATE_KEY, 'token', 1)
