-- Ends an epoch that another has replaced. The next full heartbeat begins a new one.
if not accept_request(read_state()) then return reply(STALE) end
call('DEL', STATE)
return reply(OK)
