-- A row in Redis is a string: the epoch, last_position when it was written, and the caller's bytes.
-- With Redis alone it is AUTHORITATIVE: valid in that epoch, if it follows its cache's last clear.
-- With Scylla it is in the row cache: valid only while its key's fence has the same position.
local AUTHORITATIVE, POSITION_LENGTH = 'AUTHORITATIVE', 16
