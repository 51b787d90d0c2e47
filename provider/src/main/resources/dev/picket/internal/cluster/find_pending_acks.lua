-- Replies with the IDs of those members that may have a lease and have not applied a revocation.
-- After LEASE_ELAPSED, a member that has requested no lease since its revocation has none.
local lease_elapsed = ARGV[FIRST_ARG] == 'LEASE_ELAPSED'
local FIRST_RECIPIENT = FIRST_ARG + 1 -- pairs of a member ID and the number of its revocation

if not accept_request(read_state()) then return reply(STALE) end
local pending_ids = {}
for i = FIRST_RECIPIENT, #ARGV, 2 do
  local id, number = ARGV[i], tonumber(ARGV[i + 1])
  local inbox = read_inbox(id)
  if inbox and inbox.has_lease and inbox.applied < number then
    pending_ids[#pending_ids + 1] = tonumber(id)
    if lease_elapsed and inbox.leased_at < number then
      inbox.has_lease = false
      save_inbox(id, inbox)
    end
  end
end
return reply(OK, unpack(pending_ids))
