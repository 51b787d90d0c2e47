-- Replies with a prefix of the requested rows of one cache. A row that awaits repair is omitted,
-- since a full Redis issues no fences, and its readers would not learn of the failed write.
local row_keys = {unpack(KEYS, FIRST_KEY)}
local cache, part = unpack(ARGV, FIRST_ARG, FIRST_ARG + 1) -- part is WHOLE, or KEY to omit the values
local digests = {unpack(ARGV, FIRST_ARG + 2)}

-- Returns a valid row up to the end of its key, or an empty string.
local function read_row_without_entry(row_key, cleared_at)
  local length_offset = #epoch + POSITION_LENGTH
  local key_offset = length_offset + 4
  local header = call('GETRANGE', row_key, 0, key_offset - 1)
  if #header < key_offset or not is_valid_row(header, cleared_at) then return '' end
  local key_length = struct.unpack('>I4', header, length_offset + 1)
  return call('GETRANGE', row_key, 0, format('%d', key_offset + key_length - 1))
end

local function awaits_repair(lock)
  local lock_state = parse_lock(lock)
  return lock_state == ABANDONED or lock_state == REPAIRING
end

local accepted, cache_lock, cleared_at =
  accept_request(read_state(LOCK .. WHOLE_CACHE .. cache, CLEARED_AT .. cache))
if not accepted then return reply(STALE) end
local rows, locks = {}, call('HMGET', STATE, unpack(get_target_names(LOCK, digests, cache)))
for i, row_key in ipairs(row_keys) do
  local row = part == 'KEY' and read_row_without_entry(row_key, cleared_at)
    or read_row(row_key, AUTHORITATIVE, cleared_at)
  if not row then break end
  rows[i] = (awaits_repair(cache_lock) or awaits_repair(locks[i])) and '' or row
end
return reply(OK, rows)
