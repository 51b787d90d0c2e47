-- Replies, for each member, with its name, its member ID, the number of its last heartbeat, the size
-- of its near caches, how many revocations it has not reported as applied, and its lease state.
local accepted, packed_members = accept_request(read_state(MEMBERS))
if not accepted then return reply(STALE) end
local members = reply(OK)
for _, member in pairs(cmsgpack.unpack(packed_members)) do
  local inbox = read_inbox(member.id)
  members[#members + 1] = {member.name, member.id, member.sequence, member.entry_count,
    inbox and inbox.sent - inbox.applied or 0,
    inbox and (inbox.has_lease and 'HELD' or 'LOST') or 'OFF'}
end
return members
