-- Returns the field or member names of the targets: prefix, each of the digests, then cache.
local function get_target_names(prefix, digests, cache)
  local names = {}
  for i = 1, #digests do names[i] = prefix .. digests[i] .. cache end
  return names
end

-- Returns the state and the owner of a lock. lock is false if its field is missing.
local function parse_lock(lock)
  if lock then return sub(lock, 1, 1), sub(lock, 2) end
end
