-- Replies with the next cursor of a scan, and the keys that it found. Their rows may be invalid.
local cursor, pattern = unpack(ARGV, FIRST_ARG)
local SCAN_COUNT = 1000

if not accept_request(read_state()) then return reply(STALE) end
return reply(OK, unpack(call('SCAN', cursor, 'MATCH', pattern, 'COUNT', SCAN_COUNT)))
