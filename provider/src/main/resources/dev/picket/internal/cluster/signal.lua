-- Wakes the instances that block on these streams, so that they read those of another partition.
-- An entry has the form of an acknowledgement by no member, and that partition's epoch.
local signalled_epoch = ARGV[FIRST_ARG]
local MAX_LENGTH, TTL_MILLIS = '256', '60000'

for i = FIRST_KEY, #KEYS do
  call('XADD', KEYS[i], 'MAXLEN', '~', MAX_LENGTH, '*', 'epoch', signalled_epoch, 'member', '0')
  call('PEXPIRE', KEYS[i], TTL_MILLIS)
end
return reply(OK)
