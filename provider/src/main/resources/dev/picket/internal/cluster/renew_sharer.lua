-- Registers the caller in the current generation, for keys that it registered in an earlier one.
-- While that is live, every write of them has sent it a revocation, so no fence has to be compared.
-- Replies with the current generation, or UNREGISTERED if the earlier one has been deleted.
local cache, registered_in = unpack(ARGV, FIRST_ARG, FIRST_ARG + 1)
local digests = {unpack(ARGV, FIRST_ARG + 2)}

if not accept_request(read_state()) then return reply(STALE) end
if tonumber(registered_in) < oldest_generation then return reply(OK, UNREGISTERED) end
local new_generation, added_count = add_sharer(get_target_names('', digests, cache))
call('HINCRBY', STATE, RENEWED_COUNT, added_count)
return reply(OK, new_generation)
