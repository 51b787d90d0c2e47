-- Replies with 1 if any instance has a listener on a cache.
local cache = ARGV[FIRST_ARG]

local accepted, listeners = accept_request(read_state(LISTENERS .. cache))
if not accepted then return reply(STALE) end
return reply(OK, listeners and 1 or 0)
