-- Records that an instance is alive, renews its lease, and replies with its unapplied revocations.
-- It begins an epoch if there is none. With the arguments from FIRST_MAINTENANCE_ARG, it also
-- maintains the state and the directory.
--
-- MEMBERS maps each instance ID to
--   id           its member ID, which is never reused in the epoch
--   sequence     the number of its last heartbeat
--   generation   the lowest generation that it can regard as current while it has a lease
--   entry_count  the size of its near caches
--   name         its instance ID, process ID and host
local EVENTS, ACKS, INBOX_STREAM, MODE, LAYOUT = unpack(KEYS, FIRST_KEY)
local FIRST_MAINTENANCE_ARG = FIRST_ARG + 14
local sequence, lease_request, applied, applied_checksum, known_generation, entry_count, epoch_seed,
  instance_name, known_began_at, mode, partition_count, partition_index, layout_id, count_origin =
  unpack(ARGV, FIRST_ARG, FIRST_MAINTENANCE_ARG - 1)
local max_new_keys, last_operation_id, running_operation_ids, timed_out_members, state_cursor,
  fill_block_cursor = unpack(ARGV, FIRST_MAINTENANCE_ARG)
local RENEW, LEASES_OFF = 'RENEW', 'LEASES_OFF'
local EPOCH_PREFIX, MAX_ACK_COUNT, ACKS_TTL_MILLIS = 'v3-', '256', '60000'
local UNLIMITED_TOKENS = '9007199254740992' -- 2^53: with Redis alone, tokens need no reservation

-- A service may deny TIME in scripts, but a generated stream ID also has the time.
local time_id = call('XADD', ACKS, 'MAXLEN', '~', MAX_ACK_COUNT, '*', 'epoch', '')
local now_millis = tonumber(string.match(time_id, '%d+'))
call('PEXPIRE', ACKS, ACKS_TTL_MILLIS)

local is_first_partition, has_layout_changed = partition_index == '0', false
if is_first_partition then
  local mismatch
  mismatch, layout_id, has_layout_changed =
    check_layout(MODE, LAYOUT, mode, partition_count, count_origin, layout_id, now_millis)
  if mismatch then return redis.error_reply(mismatch) end
end

local function begin_epoch(began_at)
  -- time_id goes into the UUID, so that a duplicated request begins a different epoch.
  local hex = redis.sha1hex(epoch_seed .. time_id)
  stored_epoch = EPOCH_PREFIX .. table.concat({sub(hex, 1, 8), sub(hex, 9, 12),
    '4' .. sub(hex, 14, 16), '8' .. sub(hex, 18, 20), sub(hex, 21, 32)}, '-')
  last_position, generation, oldest_generation = 0, 1, 1
  -- The rows of an epoch on Redis alone await reclamation, also after Scylla has been added.
  local max_token, last_cleared_at = unpack(call('HMGET', STATE, MAX_TOKEN, LAST_CLEARED_AT))
  local has_invalid_rows = mode ~= SCYLLA_MODE or max_token == UNLIMITED_TOKENS or last_cleared_at
  call('UNLINK', EVENTS, unpack(KEYS, 1, FIRST_KEY - 1))
  call('HSET', get_directory_key(generation), SENTINEL, '')
  call('HSET', STATE, EPOCH, stored_epoch, SERVER, server_id, MEMBERS, cmsgpack.pack({}),
    LAST_POSITION, 0, LAST_TOKEN, 0, MAX_TOKEN, mode == SCYLLA_MODE and 0 or UNLIMITED_TOKENS,
    EVENT_COUNT, 0, EVENT_BYTES, 0,
    GENERATION, generation, OLDEST_GENERATION, generation, RENEWED_COUNT, 0,
    BEGAN_AT, format('%d', began_at), ROTATED_AT, format('%d', now_millis),
    LAST_MEMBER_ID, 0, LAST_ID_AT_ROTATION, 0, LAYOUT_ID, layout_id)
  if has_invalid_rows then call('HSET', STATE, LAST_CLEARED_AT, 0) end
end

applied = tonumber(applied)
local is_current, began_at, stored_layout_id = read_state(BEGAN_AT, LAYOUT_ID)
if not is_first_partition then
  has_layout_changed = (tonumber(stored_layout_id) or 0) < tonumber(layout_id)
end
-- Set if the caller knows its epoch and its member ID, and therefore reads the right inbox.
local inbox = is_current and read_inbox(member_id)
if inbox and inbox.instance_id ~= instance_id then inbox = false end
-- An inbox that lacks what its member has applied has lost writes in a failover.
local has_lost_writes = inbox and (inbox.sent < applied
  or inbox.sent == applied and inbox.checksum ~= tonumber(applied_checksum))
-- A failover can restore an epoch that has already been replaced, and with it outdated rows.
local is_restored = mode ~= SCYLLA_MODE and began_at
  and tonumber(began_at) < tonumber(known_began_at)
if not stored_epoch or stored_server ~= server_id or has_lost_writes or is_restored
  or has_layout_changed then
  -- It increases with each epoch, also after a failover to a server whose clock is behind.
  began_at = math.max(now_millis, known_began_at + 1, (began_at or 0) + 1)
  begin_epoch(began_at)
  inbox = false
end
local term, event_bytes, event_count, last_cleared_at =
  unpack(call('HMGET', STATE, TERM, EVENT_BYTES, EVENT_COUNT, LAST_CLEARED_AT))

-- Without maintenance, a member that has an inbox only renews its lease. Its earlier report of its
-- generation is still safe, and it sends a new sequence well before its membership can time out.
local members, member = nil, {id = tonumber(member_id)}
if max_new_keys or not inbox then
  members = cmsgpack.unpack(call('HGET', STATE, MEMBERS))
  member = members[instance_id]
  if not member and is_current and tonumber(request_number) < last_request then
    -- This request may have been sent before leave.lua ran.
    return reply(STALE)
  elseif not member then
    member = {id = call('HINCRBY', STATE, LAST_MEMBER_ID, 1), name = instance_name}
    members[instance_id] = member
    if lease_request ~= LEASES_OFF then
      save_inbox(member.id, {instance_id = instance_id, sent = 0, checksum = 0, applied = 0,
        leased_at = 0, has_lease = false})
    end
  elseif tonumber(sequence) <= member.sequence then
    -- A late heartbeat that reports no lease must not replace the report of one that has a lease.
    return reply(STALE)
  end
  member.sequence, member.entry_count = tonumber(sequence), tonumber(entry_count)
  member.generation = math.min(known_generation, generation)
  for id, last_sequence in string.gmatch(timed_out_members or '', '(%S+)=(%d+)') do
    if members[id] and members[id].sequence == tonumber(last_sequence) then
      call('HDEL', STATE, INBOX .. members[id].id)
      members[id] = nil
    end
  end
  call('HSET', STATE, MEMBERS, cmsgpack.pack(members))
end
call('HSET', STATE, HEARTBEAT_AT, format('%d', now_millis))

local grants_lease, revocations = inbox and lease_request == RENEW, {}
if inbox then
  inbox.applied = applied
  if grants_lease then inbox.has_lease, inbox.leased_at = true, inbox.sent end
  save_inbox(member_id, inbox)
  if applied == inbox.sent then
    call('DEL', INBOX_STREAM)
  elseif grants_lease then
    revocations = call('XRANGE', INBOX_STREAM, format('%d', applied + 1), '+')
  end
end

local function create_reply(...)
  return reply(OK, stored_epoch, member.id, layout_id, tonumber(began_at), now_millis, last_position,
    tonumber(term) or 0, tonumber(event_bytes), tonumber(event_count), last_cleared_at and 1 or 0,
    generation, grants_lease and 1 or 0, inbox and inbox.sent or 0, inbox and inbox.checksum or 0,
    revocations, ...)
end
if not max_new_keys then return create_reply() end

local sequences = {}
for id, other in pairs(members) do sequences[#sequences + 1] = {id, other.sequence} end
for i = FIRST_MAINTENANCE_ARG + 6, #ARGV, 2 do -- pairs of an operation ID and a cache
  local operation_id, field = ARGV[i], LISTENERS .. ARGV[i + 1]
  add_owner(field, call('HGET', STATE, field), instance_id .. ':' .. operation_id)
end
local running = {}
for operation_id in string.gmatch(running_operation_ids, '%d+') do running[operation_id] = true end
local function has_ended(owner)
  local id, operation_id = string.match(owner, '^(.*):(%d+)$')
  return not members[id] or id == instance_id and not running[operation_id]
    and tonumber(operation_id) <= tonumber(last_operation_id)
end
local next_fill_block_cursor = clean_fill_blocks(fill_block_cursor, has_ended)
local next_state_cursor, abandoned_ids = clean_state(state_cursor, has_ended, members)
trim_change_index(partition_count)
rotate_directory(members, tonumber(max_new_keys), now_millis)

return create_reply(sequences, abandoned_ids, next_state_cursor, next_fill_block_cursor)
