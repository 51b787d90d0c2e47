-- Writes or deletes rows, or clears their cache, if the operation still holds their locks.
local row_keys = {unpack(KEYS, FIRST_KEY)}
local operation_id, cache = unpack(ARGV, FIRST_ARG, FIRST_ARG + 1)
local is_clear, FIRST_DIGEST = #row_keys == 0, FIRST_ARG + 2
local FIRST_ROW = FIRST_DIGEST + #row_keys -- pairs of a row's bytes and its TTL
local digests = is_clear and {WHOLE_CACHE} or {unpack(ARGV, FIRST_DIGEST, FIRST_ROW - 1)}

if not accept_request(read_state()) then return reply(STALE) end
for _, lock in ipairs(call('HMGET', STATE, unpack(get_target_names(LOCK, digests, cache)))) do
  local _, lock_owner = parse_lock(lock)
  if lock_owner ~= instance_id .. ':' .. operation_id then return reply(LOST) end
end
if is_clear then
  -- A new position, so that the end of an earlier pass of reclaim_rows.lua keeps these fields.
  local position = format('%d', last_position + 1)
  call('HSET', STATE, LAST_POSITION, position, CLEARED_AT .. cache, position, LAST_CLEARED_AT, position)
else
  for i, row_key in ipairs(row_keys) do
    write_row(row_key, AUTHORITATIVE, ARGV[FIRST_ROW + 2 * i - 2], ARGV[FIRST_ROW + 2 * i - 1])
  end
end
return reply(OK)
