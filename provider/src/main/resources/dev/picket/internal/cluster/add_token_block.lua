-- Adds the block of tokens above block_start, up to block_end, that Scylla has reserved. An epoch's
-- first block starts above every earlier token, as does one with DISCARD. A later block continues
-- the epoch's own tokens: those in between were reserved by other partitions, for other keys.
local block_start, block_end, remaining_tokens = unpack(ARGV, FIRST_ARG)
local DISCARD = 'DISCARD'

local accepted, last_token, max_token = accept_request(read_state(LAST_TOKEN, MAX_TOKEN))
if not accepted then return reply(STALE) end
if remaining_tokens == DISCARD or max_token == '0' then
  last_token = math.max(last_token, block_start)
end
call('HSET', STATE, LAST_TOKEN, format('%d', last_token),
  MAX_TOKEN, format('%d', math.max(max_token, block_end)))
return reply(OK)
