-- Removes an instance that has ended its lease from MEMBERS, which abandons what it still owns.
local erases_state = ARGV[FIRST_ARG] == 'ERASE' -- to other instances, like a flushed Redis
local EVENTS, ACKS, INBOX_STREAM, MODE, LAYOUT = unpack(KEYS, FIRST_KEY)

local accepted, packed_members = accept_request(read_state(MEMBERS))
if not accepted then return reply(STALE) end
call('DEL', ACKS, INBOX_STREAM)
if erases_state then
  call('UNLINK', EVENTS, MODE, LAYOUT, unpack(KEYS, 1, FIRST_KEY - 1))
else
  local members = cmsgpack.unpack(packed_members)
  members[instance_id] = nil
  call('HSET', STATE, MEMBERS, cmsgpack.pack(members))
  call('HDEL', STATE, INBOX .. member_id)
  if not next(members) then
    -- No heartbeat remains to delete the directory, and no instance caches a key.
    call('UNLINK', unpack(KEYS, FIRST_DIRECTORY_KEY, FIRST_DIRECTORY_KEY + DIRECTORY_KEY_COUNT - 1))
    call('HSET', get_directory_key(generation), SENTINEL, '')
    call('HSET', STATE, OLDEST_GENERATION, generation, RENEWED_COUNT, 0)
  end
end
return reply(OK)
