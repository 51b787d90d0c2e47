package dev.picket.faults;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_boolean;

import com.datastax.oss.driver.api.core.cql.BoundStatement;
import dev.picket.faults.BytecodePatch.Edit;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * A rule of the protocol that a worker removes from its own classes before they are loaded. Targets
 * are strings because a class literal would load the class. {@link MutationTest} checks that each
 * exists.
 */
public enum Mutation {
  NONE,
  /** A write does not wait for other instances to acknowledge its revocation. */
  NO_WAIT_FOR_ACKNOWLEDGEMENTS,
  /** A row is cached even if a revocation removed its placeholder during the read. */
  NO_PLACEHOLDER_CHECK,
  /** An epoch is activated without waiting for the previous epoch's leases and instances. */
  NO_WAITS_BEFORE_EPOCH_ACTIVATION,
  /** Rows are written with the server's timestamp instead of the lock's token. */
  NO_TOKEN,
  /** With Redis alone, a row of an earlier epoch is valid. */
  NO_EPOCH_CHECK_ON_ROWS,
  /** A row in the row cache is valid under any fence. */
  NO_FENCE_CHECK_ON_CACHED_ROWS,
  /** An instance uses the row cache while it knows of an in-doubt record. */
  NO_IN_DOUBT_CHECK_ON_CACHED_ROWS,
  /** With Redis alone, an instance uses a primary that no majority of the sentinels names. */
  NO_QUORUM,
  /** A read does not register its instance as a sharer. */
  NO_REGISTRATION_BY_READER,
  /** A writer caches its row without registering as a sharer. */
  NO_REGISTRATION_BY_WRITER,
  /** The lock clears a key's sharers, instead of the unlock. */
  SHARERS_CLEARED_AT_LOCK,
  /** An unlock clears the sharers of a key whose revocation was never sent. */
  SHARERS_CLEARED_WITHOUT_WAIT,
  /** An unlock clears the sharers of a key that it has only locked. */
  SHARERS_CLEARED_WITHOUT_REVOCATION,
  /** An evicted directory generation counts as empty. */
  NO_BROADCAST_AFTER_DIRECTORY_LOSS,
  /** A generation is deleted although a member's lease may cover it. */
  NO_WAIT_BEFORE_RETIRING_GENERATION,
  /** A lease covers the entries of every generation. */
  NO_GENERATION_CHECK,
  /** A registration is renewed although its generation has been deleted. */
  NO_GENERATION_CHECK_AT_RENEWAL,
  /** An instance takes a lease before it has applied its inbox. */
  NO_CATCH_UP_BEFORE_LEASE,
  /** An instance keeps its near caches when its inbox has a gap. */
  NO_FLUSH_ON_INBOX_GAP,
  /** A write does not advance the position, so that a fence recurs. */
  NO_POSITION_ADVANCE,
  /** A clear revokes no other instance. */
  NO_BROADCAST_OF_CLEAR,
  /** An instance keeps its near caches when it gets a new member ID. */
  NO_FLUSH_ON_NEW_MEMBER_ID,
  /** A hit in a shared cache does not check the entry's tags. */
  NO_TAG_CHECK_ON_HIT,
  /** A read applies the access expiry to an entry that has its own hard TTL. */
  ACCESS_EXTENDS_OWN_TTL;

  /** Defines the patched classes. Must be called before any of them is loaded. */
  void apply() throws ReflectiveOperationException {
    for (BytecodePatch patch : getPatches()) {
      patch.defineClass();
    }
  }

  List<BytecodePatch> getPatches() {
    return switch (this) {
      case NONE -> List.of();
      case NO_WAIT_FOR_ACKNOWLEDGEMENTS ->
          List.of(
              BytecodePatch.of(
                  "cluster.lock.RedisLock",
                  "awaitAcks",
                  // Pops the sharers, the revocation and the receiver.
                  Edit.replaceCall("revokeSharers", code -> code.pop2().pop())));
      case NO_PLACEHOLDER_CHECK ->
          List.of(
              BytecodePatch.of(
                  "store.shared.NearCache$Placeholder",
                  "installEntry",
                  Edit.replaceCall("replace", Mutation::emitPutUnconditionally)));
      case NO_WAITS_BEFORE_EPOCH_ACTIVATION ->
          List.of(
              BytecodePatch.of(
                  "cluster.PartitionElection",
                  "runElection",
                  // Pops the long time, the predicate and the receiver, and pushes true.
                  Edit.replaceCall("areInstancesInactive", code -> code.pop2().pop2().iconst_1()),
                  Edit.replaceFieldRead("LEASE_AND_MARGIN", Mutation::emitZeroDuration)));
      case NO_TOKEN ->
          List.of(
              BytecodePatch.of(
                  "cql.CqlEntryStore",
                  "bindMutation",
                  Edit.appendToCall("bind", Mutation::emitUnsetTimestamp),
                  Edit.appendToCall("bindDelete", Mutation::emitUnsetTimestamp)));
      case NO_EPOCH_CHECK_ON_ROWS ->
          patchScript("include/read_row", "sub(row, 1, #epoch) == epoch", "true");
      case NO_FENCE_CHECK_ON_CACHED_ROWS ->
          patchScript("include/read_row", "get_row_position(row) == fence_position and row", "row");
      case NO_IN_DOUBT_CHECK_ON_CACHED_ROWS ->
          List.of(
              BytecodePatch.of(
                  "store.shared.RowReader",
                  "canPrefetch",
                  // Pops the receiver, and pushes true.
                  Edit.replaceCall("hasNoRecordsOrPages", code -> code.pop().iconst_1())));
      case NO_QUORUM ->
          List.of(
              BytecodePatch.of(
                  "cluster.PrimaryPermitTask",
                  "confirmPrimaries",
                  // Pops the receiver, and pushes null.
                  Edit.replaceFieldRead("quorum", code -> code.pop().aconst_null())));
      case NO_REGISTRATION_BY_READER ->
          patchScript("get_fences", "add_sharer(fenced_ids)", "add_sharer({})");
      case NO_REGISTRATION_BY_WRITER ->
          patchScript("unlock", "add_sharer(cached_ids)", "add_sharer({})");
      case SHARERS_CLEARED_AT_LOCK ->
          patchScript(
              "include/revocation",
              "if all_members then break end",
              """
              call('HDEL', get_directory_key(live_generation), unpack(target_ids))
              if all_members then break end
              """);
      case SHARERS_CLEARED_WITHOUT_WAIT ->
          patchScript("unlock", "is_revoked and mode == CONFIRM_REVOCATION", "is_revoked");
      case SHARERS_CLEARED_WITHOUT_REVOCATION ->
          patchScript("unlock", "is_revoked and mode == CONFIRM_REVOCATION", "true");
      case NO_BROADCAST_AFTER_DIRECTORY_LOSS ->
          patchScript("include/revocation", "and list_all_members()", "and false");
      case NO_WAIT_BEFORE_RETIRING_GENERATION ->
          patchScript("include/rotate_directory", "min_known_generation == generation", "true");
      case NO_GENERATION_CHECK ->
          List.of(
              BytecodePatch.of(
                  "cluster.LeaseState",
                  "coversGeneration",
                  // Pops the receiver, and pushes a generation that precedes the first.
                  Edit.replaceFieldRead("generation", code -> code.pop().iconst_0())),
              BytecodePatch.of(
                  "store.shared.SharedStore",
                  "isStillFresh",
                  // Pops three arguments and the receiver, and pushes true.
                  Edit.replaceCall("tryUseUnderLease", code -> code.pop2().pop2().iconst_1())));
      case NO_GENERATION_CHECK_AT_RENEWAL ->
          patchScript("renew_sharer", "tonumber(registered_in) < oldest_generation", "false");
      case NO_CATCH_UP_BEFORE_LEASE ->
          List.of(
              BytecodePatch.of(
                  "cluster.Membership",
                  "applyReply",
                  // Pops two longs, the revocations and the receiver, and pushes true.
                  Edit.replaceCall("catchUp", code -> code.pop2().pop2().pop2().iconst_1())));
      case NO_FLUSH_ON_INBOX_GAP ->
          List.of(
              BytecodePatch.of(
                  "cluster.Inbox", "catchUp", Edit.replaceCall("invalidateAll", CodeBuilder::pop)));
      case NO_POSITION_ADVANCE ->
          patchScript("include/revocation", "last_position + 1", "math.max(last_position, 1)");
      case NO_BROADCAST_OF_CLEAR -> patchScript("lock_cache", "list_all_members()", "''");
      case NO_FLUSH_ON_NEW_MEMBER_ID ->
          List.of(
              BytecodePatch.of(
                  "cluster.Membership",
                  "updateInbox",
                  Edit.replaceCall("invalidateAll", CodeBuilder::pop)));
      case NO_TAG_CHECK_ON_HIT ->
          List.of(
              BytecodePatch.of(
                  "store.shared.SharedStore",
                  "getIfFresh",
                  // Pops the long time and the receiver, and pushes true.
                  Edit.replaceCall("hasFreshTags", code -> code.pop2().pop().iconst_1())));
      case ACCESS_EXTENDS_OWN_TTL ->
          List.of(
              BytecodePatch.of(
                  "expiry.ExpiryCalculator",
                  "findAccessTtl",
                  Edit.replaceCall("hardTtl", code -> code.pop().aconst_null())));
    };
  }

  private static List<BytecodePatch> patchScript(String file, String target, String replacement) {
    return List.of(ScriptPatch.create(file, target, replacement));
  }

  /** Called by patched code instead of {@link Map#replace(Object, Object, Object)}. */
  public static boolean putUnconditionally(
      Map<Object, Object> map, Object key, Object unused, Object value) {
    map.put(key, value);
    return true;
  }

  /** Called by patched code. Unsets bind variable 0, so that the server assigns the timestamp. */
  public static BoundStatement unsetTimestamp(BoundStatement write) {
    return write.unset(0);
  }

  private static void emitPutUnconditionally(CodeBuilder code) {
    code.invokestatic(
        describe(Mutation.class),
        "putUnconditionally",
        MethodTypeDesc.of(CD_boolean, describe(Map.class), CD_Object, CD_Object, CD_Object));
  }

  private static void emitZeroDuration(CodeBuilder code) {
    code.getstatic(describe(Duration.class), "ZERO", describe(Duration.class));
  }

  private static void emitUnsetTimestamp(CodeBuilder code) {
    ClassDesc statement = describe(BoundStatement.class);
    code.invokestatic(
        describe(Mutation.class), "unsetTimestamp", MethodTypeDesc.of(statement, statement));
  }

  private static ClassDesc describe(Class<?> type) {
    return ClassDesc.of(type.getName());
  }
}
