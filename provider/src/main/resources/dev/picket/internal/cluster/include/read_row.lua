-- Returns -1 if row is missing or belongs to another epoch.
local function get_row_position(row)
  return row and sub(row, 1, #epoch) == epoch
    and tonumber(sub(row, #epoch + 1, #epoch + POSITION_LENGTH)) or -1
end

-- For an authoritative row. cleared_at is the value of the cache's CLEARED_AT field.
local function is_valid_row(row, cleared_at)
  return get_row_position(row) > (tonumber(cleared_at) or -1)
end

local remaining_read_bytes = 4 * 1024 * 1024

-- Returns the row, an empty string if there is none, or false if that is unknown. It stops reading
-- once the script has used remaining_read_bytes, so that large values do not block the server.
-- fence_position may be nil.
local function read_row(row_key, row_role, cleared_at, fence_position)
  if remaining_read_bytes < 0 or row_role ~= AUTHORITATIVE and not fence_position then return false end
  local row = call('GET', row_key)
  remaining_read_bytes = remaining_read_bytes - #(row or '')
  if row_role == AUTHORITATIVE then return is_valid_row(row, cleared_at) and row or '' end
  return get_row_position(row) == fence_position and row
end

