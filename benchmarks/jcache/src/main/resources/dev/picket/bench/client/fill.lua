-- Stores a loaded row, unless its key's version has changed since the read that missed.
local ROW, VERSION = unpack(KEYS)
local expected_version, row = unpack(ARGV)

if (redis.call('GET', VERSION) or '0') == expected_version then
  redis.call('SET', ROW, row, 'PX', '3660000')
end
