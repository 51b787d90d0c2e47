package dev.picket.internal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.picket.internal.redis.LuaScript;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The Lua scripts. Each is {@code common.lua}, its other includes, and then its own file. */
public enum Script {
  GET_FENCES(OomPolicy.DENY, "get_fences", "targets fences directory rows read_row"),
  LOCK_KEYS(
      OomPolicy.DENY, "lock_keys", "targets fences directory revocation owners rows read_row"),
  LOCK_KEYS_ALLOWING_OOM(
      OomPolicy.ALLOW, "lock_keys", "targets fences directory revocation owners rows read_row"),
  LOCK_CACHE(OomPolicy.ALLOW, "lock_cache", "targets directory revocation owners"),
  REVOKE(OomPolicy.ALLOW, "revoke", "targets directory revocation"),
  SEND_REVOCATIONS(OomPolicy.ALLOW, "send_revocations", "inbox"),
  FIND_PENDING_ACKS(OomPolicy.ALLOW, "find_pending_acks", "inbox"),
  SIGNAL(OomPolicy.ALLOW, "signal", ""),
  UNLOCK(OomPolicy.ALLOW, "unlock", "targets fences directory rows write_row"),
  UNLOCK_DENYING_OOM(OomPolicy.DENY, "unlock", "targets fences directory rows write_row"),
  MARK_IN_DOUBT(OomPolicy.ALLOW, "mark_in_doubt", "targets directory revocation"),
  RENEW_SHARER(OomPolicy.ALLOW, "renew_sharer", "targets directory"),
  READ_ROWS(OomPolicy.ALLOW, "rows/read_rows", "targets rows read_row"),
  WRITE_ROWS(OomPolicy.DENY, "rows/write_rows", "targets rows write_row"),
  DELETE_ROWS(OomPolicy.ALLOW, "rows/write_rows", "targets rows write_row"),
  COMMIT_ROWS(OomPolicy.DENY, "rows/commit_rows", "fences directory revocation rows write_row"),
  SCAN_ROWS(OomPolicy.ALLOW, "rows/scan_rows", ""),
  RECLAIM_ROWS(OomPolicy.ALLOW, "rows/reclaim_rows", "rows read_row"),
  LIST_MEMBERS(OomPolicy.ALLOW, "list_members", "inbox"),
  ACQUIRE_LOAD_LOCKS(OomPolicy.DENY, "acquire_load_locks", "fences"),
  RENEW_LOAD_LOCKS(OomPolicy.ALLOW, "renew_load_locks", "fences"),
  UPDATE_OWNERS(OomPolicy.ALLOW, "update_owners", "owners"),
  HAS_LISTENERS(OomPolicy.ALLOW, "has_listeners", ""),
  IS_UNCHANGED(OomPolicy.ALLOW, "is_unchanged", "fences"),
  INSPECT(OomPolicy.ALLOW, "inspect", "targets fences directory revocation"),
  HEARTBEAT(
      OomPolicy.ALLOW,
      "heartbeat",
      "targets directory inbox owners layout clean_state rotate_directory"),
  LEAVE(OomPolicy.ALLOW, "leave", "directory"),
  CHECK_PERMISSIONS(OomPolicy.ALLOW, "check_permissions", ""),
  ACTIVATE_EPOCH(OomPolicy.ALLOW, "activate_epoch", ""),
  END_EPOCH(OomPolicy.ALLOW, "end_epoch", ""),
  ADD_TOKEN_BLOCK(OomPolicy.ALLOW, "add_token_block", "");

  /** At {@code maxmemory}, Redis rejects the scripts that start operations, and runs the others. */
  private enum OomPolicy {
    DENY,
    ALLOW
  }

  @SuppressWarnings("ImmutableEnumChecker") // A record of two strings.
  public final LuaScript lua;

  Script(OomPolicy oomPolicy, String file, String includes) {
    String shebang = oomPolicy == OomPolicy.ALLOW ? "#!lua flags=allow-oom\n" : "#!lua\n";
    Stream<String> included = Stream.of(("common " + includes).split(" ")).map("include/"::concat);
    Stream<String> sources = Stream.concat(included, Stream.of(file)).map(Script::readResource);
    lua = LuaScript.of(shebang + sources.collect(Collectors.joining()));
  }

  private static String readResource(String file) {
    try (InputStream in = Script.class.getResourceAsStream(file + ".lua")) {
      return new String(requireNonNull(in, file).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
