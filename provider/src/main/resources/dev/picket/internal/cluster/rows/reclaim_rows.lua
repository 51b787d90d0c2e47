-- One step of a pass that deletes invalid rows. Replies with LAST_CLEARED_AT, with
-- NOTHING_TO_LOCK if there is nothing to reclaim, or with BUSY during another pass or a pause.
local RECLAIMER, row_keys = KEYS[FIRST_KEY], {unpack(KEYS, FIRST_KEY + 1)}
local pacing, caches = ARGV[FIRST_ARG], {unpack(ARGV, FIRST_ARG + 1, FIRST_ARG + #row_keys)}
-- Only the last step has these. started_at is the reply to the first.
local started_at, pause_millis = tonumber(ARGV[FIRST_ARG + #row_keys + 1]), ARGV[#ARGV]
local RECLAIMER_TTL_MILLIS, WHOLE_STATE = '5000', '100000000'
local PAUSED = 'paused' -- the value of RECLAIMER between two passes

local accepted, last_cleared_at = accept_request(read_state(LAST_CLEARED_AT))
if not accepted then return reply(STALE) end
if not last_cleared_at then return reply(NOTHING_TO_LOCK) end
local holder = call('GET', RECLAIMER) or instance_id
if holder ~= instance_id and (holder ~= PAUSED or pacing == 'PAUSE') then return reply(BUSY) end
call('SET', RECLAIMER, instance_id, 'PX', RECLAIMER_TTL_MILLIS)
for i, row_key in ipairs(row_keys) do
  local header = call('GETRANGE', row_key, 0, #epoch + POSITION_LENGTH)
  if not is_valid_row(header, call('HGET', STATE, CLEARED_AT .. caches[i])) then
    call('UNLINK', row_key)
  end
end
if started_at then
  local _, fields = unpack(call('HSCAN', STATE, '0', 'MATCH', CLEARED_AT .. '*', 'COUNT', WHOLE_STATE))
  for i = 1, #fields, 2 do
    local field, cleared_at = fields[i], tonumber(fields[i + 1])
    if cleared_at <= started_at then call('HDEL', STATE, field) end
  end
  if tonumber(last_cleared_at) <= started_at then call('HDEL', STATE, LAST_CLEARED_AT) end
  call('SET', RECLAIMER, PAUSED, 'PX', pause_millis)
end
return reply(OK, tonumber(last_cleared_at))
