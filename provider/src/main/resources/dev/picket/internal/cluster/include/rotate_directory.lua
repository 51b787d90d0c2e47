-- Deletes the retired generation once no lease covers it, and otherwise begins a new one if that is
-- due. A lease covers the generation that its member knows, and the one before.
-- max_new_keys is 0 if Redis is out of memory.
local function rotate_directory(members, max_new_keys, now_millis)
  local MIN_AGE_MILLIS, MIN_KEY_COUNT, MAX_KEYS_PER_ENTRY, MAX_DEPARTED_SHARERS = 60000, 1000, 8, 64
  local MIN_AGE_OUT_OF_MEMORY_MILLIS = 5000
  local min_known_generation, entry_count, member_count = generation, 0, 0
  for _, member in pairs(members) do
    min_known_generation = math.min(min_known_generation, member.generation)
    entry_count, member_count = entry_count + member.entry_count, member_count + 1
  end
  if oldest_generation < generation - 1 then
    if min_known_generation == generation then
      call('UNLINK', get_directory_key(oldest_generation))
      call('HSET', STATE, OLDEST_GENERATION, oldest_generation + 1)
    end
    return
  end

  local key_count, current_key_count, is_evicted = 0, 0, false
  for live_generation = oldest_generation, generation do
    current_key_count = call('HLEN', get_directory_key(live_generation)) - 1
    key_count = key_count + current_key_count
    is_evicted = is_evicted or not call('HGET', get_directory_key(live_generation), SENTINEL)
  end
  local renewed_count, rotated_at, last_id_at_rotation, last_member_id =
    unpack(call('HMGET', STATE, RENEWED_COUNT, ROTATED_AT, LAST_ID_AT_ROTATION, LAST_MEMBER_ID))
  -- Renewed keys are in use, and do not count: a large working set must not cause rotations.
  local age_millis = now_millis - rotated_at
  local is_full = max_new_keys == 0 and key_count > MIN_KEY_COUNT
    and age_millis > MIN_AGE_OUT_OF_MEMORY_MILLIS
    or max_new_keys > 0 and current_key_count - renewed_count >= max_new_keys
  local is_mostly_unused = age_millis > MIN_AGE_MILLIS
    and key_count > MIN_KEY_COUNT + MAX_KEYS_PER_ENTRY * entry_count
  local lists_departed = last_member_id - last_id_at_rotation > member_count + MAX_DEPARTED_SHARERS
  if is_evicted or is_full or is_mostly_unused or lists_departed then
    generation = generation + 1
    call('UNLINK', get_directory_key(generation))
    call('HSET', get_directory_key(generation), SENTINEL, '')
    call('HSET', STATE, GENERATION, generation, RENEWED_COUNT, 0,
      ROTATED_AT, format('%d', now_millis), LAST_ID_AT_ROTATION, last_member_id)
  end
end
