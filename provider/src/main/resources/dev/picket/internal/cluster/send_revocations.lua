-- Appends a revocation to the inbox of each sharer. For each that may have a lease, the reply has
-- its member ID, its instance ID and the number of its revocation.
local inbox_keys = {unpack(KEYS, FIRST_KEY)}
local cache, position = unpack(ARGV, FIRST_ARG, FIRST_ARG + 1)
local FIRST_RECIPIENT = FIRST_ARG + 2 -- pairs of a member ID and its concatenated digests
local MAX_INBOX_LENGTH, INBOX_TTL_MILLIS = '4096', '60000'
local CHECKSUM_MODULUS = 2 ^ 31
local request_checksum = tonumber(sub(redis.sha1hex(instance_id .. request_number), 1, 7), 16)

if not accept_request(read_state()) then return reply(STALE) end
local pending = reply(OK)
for i, inbox_key in ipairs(inbox_keys) do
  local id, digests = unpack(ARGV, FIRST_RECIPIENT + 2 * i - 2, FIRST_RECIPIENT + 2 * i - 1)
  -- A member without a record has left, or empties its near caches when it returns.
  local inbox = read_inbox(id)
  if inbox then
    local previous_checksum = inbox.checksum
    inbox.sent = inbox.sent + 1
    inbox.checksum = (inbox.checksum * 31 + request_checksum) % CHECKSUM_MODULUS
    save_inbox(id, inbox)
    call('XADD', inbox_key, 'MAXLEN', '~', MAX_INBOX_LENGTH, format('%d-1', inbox.sent),
      'epoch', epoch, 'cache', cache, 'digests', digests, 'position', position, 'by', instance_id,
      'previous', format('%d', previous_checksum), 'checksum', format('%d', inbox.checksum))
    call('PEXPIRE', inbox_key, INBOX_TTL_MILLIS)
    if inbox.has_lease then pending[#pending + 1] = {tonumber(id), inbox.instance_id, inbox.sent} end
  end
end
return pending
