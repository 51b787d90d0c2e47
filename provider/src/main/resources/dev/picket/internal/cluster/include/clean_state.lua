-- Each function cleans one slice of STATE, which can have many abandoned locks and fill blocks.
-- has_ended(owner) returns whether that operation has ended.

-- Returns the owners in value that have not ended, or nil if none has.
local function remove_ended_owners(value, has_ended)
  local owners, any_ended = {}, false
  for owner in string.gmatch(value, '%S+') do
    if has_ended(owner) then any_ended = true else owners[#owners + 1] = owner end
  end
  return any_ended and owners or nil
end

-- Replaces abandoned fill blocks with abandoned locks, whose repair is their final removal. Open
-- ones can be many, so it goes past the first small slice only while it finds abandoned ones.
-- Returns the next cursor.
local function clean_fill_blocks(cursor, has_ended)
  local SCAN_COUNT, MAX_SLICES = 64, 16
  for _ = 1, MAX_SLICES do
    local fields, found_abandoned
    cursor, fields = unpack(call('HSCAN', STATE, cursor, 'MATCH', FILL_BLOCKS .. '*', 'COUNT', SCAN_COUNT))
    for i = 1, #fields, 2 do
      local field, owners = fields[i], remove_ended_owners(fields[i + 1], has_ended)
      if owners and call('HSETNX', STATE, LOCK .. sub(field, #FILL_BLOCKS + 1), ABANDONED) == 1 then
        save_owners(field, owners)
        found_abandoned = true
      end
    end
    if cursor == '0' or #fields > 0 and not found_abandoned then break end
  end
  return cursor
end

-- Cleans all other fields. Returns the next cursor, and the target IDs of the abandoned locks.
local function clean_state(cursor, has_ended, members)
  local SCAN_COUNT, MAX_CACHE_POSITIONS, MAX_DEPARTED, MAX_DEPARTED_BYTES = 1000, 500, 100, 65536
  local PATTERN = '[^' .. sub(FILL_BLOCKS, 1, 1) .. ']:*'
  local abandoned_ids, position_fields, departed_fields, departed_entries = {}, {}, {}, {}
  local next_cursor, fields = unpack(call('HSCAN', STATE, cursor, 'MATCH', PATTERN, 'COUNT', SCAN_COUNT))
  for i = 1, #fields, 2 do
    local field, value = fields[i], fields[i + 1]
    local prefix, id = sub(field, 1, #LOCK), sub(field, #LOCK + 1)
    if prefix == LOCK then
      local lock_state, owner = parse_lock(value)
      if (lock_state == LOCKED or lock_state == SEARCHING) and has_ended(owner) then
        call('HDEL', STATE, field)
      elseif lock_state == ABANDONED or has_ended(owner) then
        if lock_state ~= ABANDONED then call('HSET', STATE, field, ABANDONED) end
        abandoned_ids[#abandoned_ids + 1] = id
      end
    elseif prefix == LISTENERS or prefix == QUEUE then
      local owners = remove_ended_owners(value, has_ended)
      if owners then save_owners(field, owners) end
    elseif prefix == CACHE_MIN_POSITION then
      position_fields[#position_fields + 1] = field
    elseif prefix == LAST_REQUEST and not members[id] then
      departed_fields[#departed_fields + 1] = field
      departed_entries[#departed_fields] = id .. '=' .. value .. ' '
    end
  end
  -- An instance that returns and finds no request number ends the epoch. DEPARTED retains those of
  -- more than the last 1,000 in one field, which this scan does not read.
  if #departed_fields > MAX_DEPARTED then
    local departed = table.concat(departed_entries) .. (call('HGET', STATE, DEPARTED) or '')
    call('HSET', STATE, DEPARTED, sub(departed, 1, MAX_DEPARTED_BYTES))
    call('HDEL', STATE, unpack(departed_fields))
  end
  -- Unbounded cache names must not grow the state. Invalidating every fence only costs reads.
  if #position_fields > MAX_CACHE_POSITIONS then
    call('HDEL', STATE, unpack(position_fields))
    call('HSET', STATE, MIN_POSITION, format('%d', last_position))
  end
  return next_cursor, abandoned_ids
end

local function trim_change_index(partition_count)
  local MAX_INDEXED_CHANGES = 32768 -- in all partitions
  -- An index that is new, or that Redis has evicted, is complete only from last_position.
  call('ZADD', CHANGE_INDEX, 'NX', format('%d', last_position), INDEX_START)
  local excess = call('ZCARD', CHANGE_INDEX) - MAX_INDEXED_CHANGES / partition_count
  if excess > 0 then
    local _, oldest_position = unpack(call('ZRANGE', CHANGE_INDEX, excess, excess, 'WITHSCORES'))
    call('ZADD', CHANGE_INDEX, 'GT', oldest_position, INDEX_START)
    local start_position = unpack(call('ZMSCORE', CHANGE_INDEX, INDEX_START))
    call('ZREMRANGEBYSCORE', CHANGE_INDEX, '-inf', '(' .. start_position)
  end
end
