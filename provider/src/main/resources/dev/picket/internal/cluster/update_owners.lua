-- Adds an operation to lists of FILL_BLOCKS or LISTENERS, or removes it.
-- Replies with the ID of the last event.
local operation_id, action = unpack(ARGV, FIRST_ARG)
local fields = {unpack(ARGV, FIRST_ARG + 2)}
-- RESTORE adds fill blocks that the state has lost. If the epoch is already active, a load may have
-- been stored without them, so their targets get abandoned locks. A running fill loses its lock.
local REMOVE, RESTORE = 'REMOVE', 'RESTORE'

local accepted, event_bytes, event_count, term =
  accept_request(read_state(EVENT_BYTES, EVENT_COUNT, TERM))
if not accepted then return reply(STALE) end
local update_list = action == REMOVE and remove_owner or add_owner
for _, field in ipairs(fields) do
  update_list(field, call('HGET', STATE, field), instance_id .. ':' .. operation_id)
  if action == RESTORE and term then
    call('HSET', STATE, LOCK .. sub(field, #FILL_BLOCKS + 1), ABANDONED)
  end
end
return reply(OK, tonumber(event_bytes), tonumber(event_count))
