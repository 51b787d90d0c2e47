-- A namespace's first partition has two keys whose names have no protocol version, so that they
-- also exclude other releases. Each ends with the time until which it may have been in use.
--   mode_key    the mode. Rows in Scylla would outlive a change of it, and be stale.
--   layout_key  the partition count, and an ID that increases whenever that or the mode changes.
--               Another layout may have written meanwhile, so a partition with a lower ID begins an
--               epoch. An instance that knows only a lower ID just joins that epoch.
local SCYLLA_MODE = 'scylla'

-- Records the caller's mode and count. Returns an error message if others are in use, and otherwise
-- false, the ID, and whether the first partition must begin an epoch.
local function check_layout(mode_key, layout_key, mode, count, count_origin, known_id, now_millis)
  local TIMEOUT_MILLIS, ASSUMED = 10000, 'ASSUMED' -- an assumed count replaces no other
  -- With Redis alone, the other partitions stay in use for this long without the first one.
  local GRACE_MILLIS = 50000
  local mode_value, layout_value = unpack(call('MGET', mode_key, layout_key))
  local stored_mode, mode_used_at = string.match(mode_value or '', '^(.*):(%d+)$')
  local stored_count, id, count_used_at = string.match(layout_value or '', '^(%d+):(%d+):(%d+)$')
  local has_other_mode = stored_mode and stored_mode ~= mode
  local has_other_count = stored_count and stored_count ~= count
  if count_origin == ASSUMED and (has_other_count or has_other_mode and stored_mode ~= SCYLLA_MODE) then
    return "WRONGPARTITIONS the namespace's partition count could not be read at start-up, and is not "
      .. count .. '. Restart this instance'
  elseif has_other_count and now_millis - count_used_at < TIMEOUT_MILLIS then
    return format('WRONGPARTITIONS the namespace has %s partitions, not %s', stored_count, count)
  elseif has_other_mode and (stored_mode == SCYLLA_MODE or now_millis - mode_used_at < TIMEOUT_MILLIS) then
    return format("WRONGMODE the namespace's mode is '%s', not '%s'", stored_mode, mode)
  end
  if has_other_mode or has_other_count or id and not stored_mode then
    id = format('%d', math.max(now_millis, (id or 0) + 1))
  elseif not id then
    -- A running instance restores the ID, so that losing one shard's data ends no other's epochs.
    id = known_id ~= '0' and known_id or format('%d', now_millis)
  end
  local used_until = now_millis + (mode ~= SCYLLA_MODE and count ~= '1' and GRACE_MILLIS or 0)
  call('SET', mode_key, format('%s:%d', mode, used_until))
  call('SET', layout_key, format('%s:%s:%d', count, id, used_until))
  -- While mode_key was missing, the namespace may have been used in another mode.
  return false, id, stored_mode ~= mode or has_other_count
end
