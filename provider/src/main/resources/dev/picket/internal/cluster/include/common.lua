-- The prologue of every script. Every script is idempotent, and one that arrives late is rejected.
--
-- Each run creates every function again, and Lua's garbage costs Redis more than the commands do,
-- so a script includes only the files that it needs.
local KEYS, ARGV, call, sub, format = KEYS, ARGV, redis.call, string.sub, string.format

-- The script's own keys start at FIRST_KEY, and its own arguments at FIRST_ARG.
local STATE, CHANGE_INDEX = KEYS[1], KEYS[2]
local FIRST_DIRECTORY_KEY, DIRECTORY_KEY_COUNT = 3, 3
-- known_request and known_position are the highest that the caller knows the epoch to have reached.
local request_number, server_id, epoch, instance_id, member_id, known_request, known_position =
  unpack(ARGV, 1, 7)
local FIRST_KEY, FIRST_ARG = 6, 8

local OK, STALE, BUSY, LOST = 'OK', 'STALE', 'BUSY', 'LOST'
local NOTHING_TO_LOCK, NEEDS_REPAIR, NO_TOKENS = 'NOTHING_TO_LOCK', 'NEEDS_REPAIR', 'NO_TOKENS'

-- STATE is one hash with no TTL, so that it is lost whole or not at all. Its fields:
local EPOCH, SERVER = 'epoch', 'server' -- the epoch, and the server process that began it
local BEGAN_AT = 'began_at' -- the server's time in ms when the epoch began
local LAYOUT_ID = 'layout' -- see layout.lua
local TERM = 'term' -- the election under which the epoch is active, once it is
local LAST_POSITION = 'position' -- the number of revocations so far
local LAST_TOKEN, MAX_TOKEN = 'token', 'max_token' -- issued, and reserved in Scylla
local MEMBERS, LAST_MEMBER_ID = 'members', 'member_id' -- see heartbeat.lua
local GENERATION, OLDEST_GENERATION = 'generation', 'oldest_generation' -- see directory.lua
local RENEWED_COUNT, ROTATED_AT, LAST_ID_AT_ROTATION = 'renewed', 'rotated_at', 'rotation_member_id'
local EVENT_COUNT, EVENT_BYTES = 'event_count', 'event_bytes'
local HEARTBEAT_AT = 'heartbeat_at' -- the server's time in ms at the last heartbeat
local ROW_BUCKET_EMPTY_AT = 'row_bucket' -- a time in microseconds; see unlock.lua
local LAST_CLEARED_AT = 'cleared_at' -- set while invalid rows of Redis alone may remain
local DEPARTED = 'departed' -- former LAST_REQUEST fields, as 'instance ID=number ', newest first
local MIN_POSITION = 'min_position' -- fences with a lower position are invalid
-- The prefixes of its other fields. A target ID is a key's digest or WHOLE_CACHE, followed by the
-- cache name. An owner is an instance ID, a colon and an operation ID.
local CACHE_MIN_POSITION = 'g:' -- + cache: as MIN_POSITION, for one cache
local CLEARED_AT = 'c:' -- + cache: with Redis alone, the position of its last clear
local LAST_REQUEST = 'n:' -- + instance ID: its last request number
local INBOX = 'i:' -- + member ID: see inbox.lua
local LOCK = 'l:' -- + target ID: a lock state, followed by the owner
local LOCK_SCAN = 's:' -- + cache: the cursor of lock_cache.lua's search for key locks
local QUEUE = 'q:' -- + target ID: the owners that wait for the lock, in order of arrival
local FILL_BLOCKS = 'h:' -- + target ID: the owners of fill blocks
local LISTENERS = 'w:' -- + cache: the owners of listeners
local WHOLE_CACHE = '*'
local LOCKED, CHANGING, REPAIRING, ABANDONED = 'L', 'C', 'R', 'A'
local SEARCHING = 'S' -- as LOCKED, for a cache whose nested key locks must wait too

-- CHANGE_INDEX is a sorted set of target IDs, each scored with the position of its last change
-- other than a fill. It is complete after the score of this member.
local INDEX_START = ''

local stored_epoch, stored_server, last_position, min_position, last_request
local generation, oldest_generation

-- Returns whether the caller's epoch is the stored one, followed by the values of the given fields.
-- A state that is behind the caller's knowledge has lost writes in a failover, which ends the epoch.
local function read_state(...)
  local values = call('HMGET', STATE, EPOCH, SERVER, LAST_POSITION, MIN_POSITION,
    LAST_REQUEST .. instance_id, GENERATION, OLDEST_GENERATION, ...)
  local COMMON_FIELD_COUNT = 7
  stored_epoch, stored_server, last_position, min_position, last_request, generation,
    oldest_generation = unpack(values, 1, COMMON_FIELD_COUNT)
  local is_current = stored_epoch == epoch and stored_server == server_id
  if is_current and not last_request then
    local departed = call('HGET', STATE, DEPARTED) or ''
    local _, id_end = string.find(departed, instance_id .. '=', 1, true)
    last_request = id_end and string.match(departed, '^(%d+) ', id_end + 1) or '0'
    call('HSET', STATE, LAST_REQUEST .. instance_id, last_request)
  end
  last_position, last_request = tonumber(last_position), tonumber(last_request) or 0
  generation, oldest_generation = tonumber(generation), tonumber(oldest_generation)
  if is_current
    and (last_request < tonumber(known_request) or last_position < tonumber(known_position)) then
    call('DEL', STATE)
    stored_epoch, is_current = false, false
  end
  return is_current, unpack(values, COMMON_FIELD_COUNT + 1)
end

-- Wraps read_state(): records the request, or returns false if a later one has already run.
local function accept_request(is_current, ...)
  if not is_current or tonumber(request_number) <= last_request then return false end
  call('HSET', STATE, LAST_REQUEST .. instance_id, request_number)
  return true, ...
end

-- request_number lets the caller tell its own reply from a duplicated one. last_request shows it a
-- loss of the previous request in its pipeline, which known_request cannot include.
local function reply(...)
  return {request_number, last_request or 0, ...}
end
