-- A member that uses leases has an inbox: a stream of revocations, numbered from 1. Its record has
--   instance_id
--   sent, applied  the numbers of the last revocation that it was sent, and that it has applied
--   checksum       of all revocations so far, since a failover can make a number recur
--   leased_at      the value of sent when it last requested a lease
--   has_lease      false while it is known to have none, so that no writer waits for it
local function read_inbox(id)
  local packed = call('HGET', STATE, INBOX .. id)
  return packed and cmsgpack.unpack(packed)
end

local function save_inbox(id, inbox)
  call('HSET', STATE, INBOX .. id, cmsgpack.pack(inbox))
end
