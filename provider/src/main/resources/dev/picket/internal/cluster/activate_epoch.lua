-- Records that the epoch is active under an election term. Replies with the stored term.
local term = ARGV[FIRST_ARG]

if not accept_request(read_state()) then return reply(STALE) end
call('HSETNX', STATE, TERM, term)
return reply(OK, tonumber(call('HGET', STATE, TERM)))
