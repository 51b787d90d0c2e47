-- Advances last_position, and returns it as a string. The arguments are further fields and values
-- to set in STATE.
local function advance_position(...)
  last_position = last_position + 1
  local position = format('%d', last_position)
  call('HSET', STATE, LAST_POSITION, position, ...)
  return position
end

-- Returns the IDs of all members, separated by spaces.
local function list_all_members()
  local member_ids = {}
  for _, member in pairs(cmsgpack.unpack(call('HGET', STATE, MEMBERS))) do
    member_ids[#member_ids + 1] = member.id
  end
  return table.concat(member_ids, ' ')
end

-- Returns, for each target ID, the IDs of the members that may cache it. An ID may be repeated.
local function find_sharers(target_ids)
  local sharers = {}
  for live_generation = oldest_generation, generation do
    local values = call('HMGET', get_directory_key(live_generation), SENTINEL, unpack(target_ids))
    local all_members = not values[1] and list_all_members()
    for i = 1, #target_ids do
      sharers[i] = all_members or (sharers[i] or '') .. (values[i + 1] or '')
    end
    if all_members then break end
  end
  return sharers
end

-- Records in CHANGE_INDEX that the keys changed at last_position.
local function index_changes(target_ids)
  local scored_ids, position = {}, format('%d', last_position)
  for i, target_id in ipairs(target_ids) do
    scored_ids[2 * i - 1], scored_ids[2 * i] = position, target_id
  end
  call('ZADD', CHANGE_INDEX, unpack(scored_ids))
end
