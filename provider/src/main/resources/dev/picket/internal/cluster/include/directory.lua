-- The sharer directory. Each generation is a hash from a key's target ID to the IDs of the members
-- that may cache the key, each with a space on both sides. The generations from oldest_generation
-- to generation are live. A live generation without its SENTINEL field has been evicted.
local SENTINEL, NO_MEMBER, UNREGISTERED = '', '0', -1

local function get_directory_key(any_generation)
  return KEYS[FIRST_DIRECTORY_KEY + any_generation % DIRECTORY_KEY_COUNT]
end

-- Registers the caller as a sharer. Returns the generation, and how many keys are new to it.
local function add_sharer(target_ids)
  if member_id == NO_MEMBER then return UNREGISTERED, 0 end
  if #target_ids == 0 then return generation, 0 end
  local key, updates, entry = get_directory_key(generation), {}, ' ' .. member_id .. ' '
  for i, sharers in ipairs(call('HMGET', key, unpack(target_ids))) do
    if not sharers or not string.find(sharers, entry, 1, true) then
      updates[#updates + 1] = target_ids[i]
      updates[#updates + 1] = sharers and sharers .. sub(entry, 2) or entry
    end
  end
  return generation, #updates > 0 and call('HSET', key, unpack(updates)) or 0
end
