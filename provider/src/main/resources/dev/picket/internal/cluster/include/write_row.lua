local row_header -- formatted once: no script advances last_position after writing a row

-- A ttl_millis of 0 means none. Empty bytes delete an authoritative row, and cache an absence.
local function write_row(row_key, row_role, bytes, ttl_millis)
  if bytes == '' and row_role == AUTHORITATIVE then return call('UNLINK', row_key) end
  row_header = row_header or format('%s%0' .. POSITION_LENGTH .. 'd', epoch, last_position)
  if ttl_millis == '0' then return call('SET', row_key, row_header .. bytes) end
  return call('SET', row_key, row_header .. bytes, 'PX', ttl_millis)
end

