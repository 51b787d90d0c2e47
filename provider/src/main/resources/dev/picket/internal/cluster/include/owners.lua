-- For the lists of owners in FILL_BLOCKS, LISTENERS and QUEUE fields.

-- Returns the owners in value except excluded, and how many of them precede excluded.
local function parse_owners(value, excluded)
  local list, index = {}, nil
  for owner in string.gmatch(value or '', '%S+') do
    if owner == excluded then index = #list else list[#list + 1] = owner end
  end
  return list, index or #list
end

local function save_owners(field, list)
  if #list == 0 then
    call('HDEL', STATE, field)
  else
    call('HSET', STATE, field, table.concat(list, ' '))
  end
end

-- Appends an owner to a field's list, unless it is there. value is the field's current value.
local function add_owner(field, value, owner)
  if not value or not string.find(' ' .. value .. ' ', ' ' .. owner .. ' ', 1, true) then
    call('HSET', STATE, field, value and value .. ' ' .. owner or owner)
  end
end

local function remove_owner(field, value, owner)
  if value then save_owners(field, (parse_owners(value, owner))) end
end
