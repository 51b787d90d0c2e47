-- Fails if the user's ACL lacks a command that Picket needs, so that start-up reports it.
-- A service that does not support the check passes.
local is_supported, is_allowed = pcall(function() return redis.acl_check_cmd end)
if not is_supported or not is_allowed then return reply(OK) end
local denied = {}
for _, command in ipairs({
  {'DEL', STATE}, {'GET', STATE}, {'GETEX', STATE}, {'PEXPIRE', STATE, '1'},
  {'MGET', STATE}, {'SET', STATE, ''}, {'HDEL', STATE, ''}, {'HLEN', STATE}, {'UNLINK', STATE},
  {'SCAN', '0'}, {'GETRANGE', STATE, '0', '0'},
  {'HINCRBY', STATE, '', '1'}, {'HSETNX', STATE, '', ''}, {'XRANGE', STATE, '-', '+'},
  {'HSCAN', STATE, '0'}, {'ZADD', CHANGE_INDEX, '0', ''}, {'ZMSCORE', CHANGE_INDEX, ''}, {'ZCARD', CHANGE_INDEX},
  {'ZRANGE', CHANGE_INDEX, '0', '0'}, {'ZREMRANGEBYSCORE', CHANGE_INDEX, '0', '0'},
  {'XREAD', 'STREAMS', STATE, '0'}, {'EVAL', '', '0'},
  {'EVALSHA', '', '0'}, {'HGET', STATE, ''}, {'HMGET', STATE, ''}, {'HSET', STATE, '', ''},
  {'XADD', STATE, '*', '', ''},
}) do
  local succeeded, allowed = pcall(is_allowed, unpack(command))
  if succeeded and not allowed then denied[#denied + 1] = command[1] end
end
if #denied > 0 then
  return redis.error_reply('NOPERM this user may not run ' .. table.concat(denied, ', '))
end
return reply(OK)
