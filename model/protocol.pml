/* The coherence protocol of docs/architecture.md, for one key and two instances, in Promela.
 * bin/check-model runs it, and docs/testing.md lists what it leaves out.
 *
 * Instance HOLDER has a lease. Instance PEER has leases = off, so it is no sharer and validates each
 * copy by its fence. A Redis script is one step. Any process may pause between steps for any time.
 * The options in faults.pml add processes and faults. Each NO_ switch removes one rule.
 * Variables are set to 0 after their last use, which merges equivalent states.
 */
#define MAX(a, b) ((a) > (b) -> (a) : (b))
#define MIN(a, b) ((a) < (b) -> (a) : (b))
#define BIT(n) (1 << (n))

#define PEER 0
#define HOLDER 1
#define EMPTY 0
#define VALUE 1
#define SELF (_pid + 2) /* this process, as the owner of a lock or a placeholder */
#define UNREGISTERED 0
#define LAST_GENERATION 3
#define UNLEASED_REPORT 255
#define INBOX_CAPACITY 3
#define OTHER_KEY 255 /* in an inbox: the revocation of another key */
#define POSITIONS_PER_EPOCH 16

/* Scylla. A removal is a version like any other. */
byte rowToken, rowVersion;

/* Redis */
byte epoch = 1, epochStartedAt, position, token, fence, lockOwner;
byte generation = 1, oldestGeneration = 1;
byte registrations, evictedGenerations; /* sets of generations: those that list HOLDER; those without a sentinel */
byte memberId = 1, lastMemberId = 1;    /* HOLDER's member ID, or 0 while it is no member */
byte reportedGeneration = 1, sentNumber, leasedAtNumber;
bool mayHaveLease;
byte inbox[INBOX_CAPACITY + 1];         /* each revocation's position by its number, or 0 if it is missing */

/* Each instance's near cache */
byte slot[2], copyVersion[2], copyFence[2], validFrom[2], copyGeneration[2];
byte copyReferences[2]; /* the set of processes that have a reference to the present copy */

/* HOLDER's view of Redis */
byte knownEpoch = 1, knownMemberId = 1, knownGeneration = 1, appliedNumber, leaseRequestedAt;

/* Logical time. A lease is valid while it was requested at or after oldestValidLease. */
byte now = 1, oldestValidLease = 1;
#define HAS_LEASE (leaseRequestedAt >= oldestValidLease)

bool isSilent;    /* Redis has run no heartbeat since forgetMember began to wait */
byte lateReport;  /* the generation in a heartbeat that is delayed in the network */
bool isOvertaken; /* Redis has run a later heartbeat than that one */

byte versionCount;
byte minVersion; /* the newest version that a returned call wrote or, in the first epoch, read */

#define KNOWS_EPOCH(i) (i == PEER || knownEpoch == epoch)
#define IS_MEMBER (knownEpoch == epoch && knownMemberId == memberId)
#define HAS_REFERENCE(i) ((copyReferences[i] & BIT(_pid)) != 0)

inline startTimer(startedAt) { now++; startedAt = now }

/* A lease and a margin have passed since startedAt, so every earlier lease has expired. */
inline expireLeases(startedAt) { oldestValidLease = MAX(oldestValidLease, startedAt) }

/* NearCache */

inline dropCopy(i) {
  slot[i] = EMPTY; copyVersion[i] = 0; copyFence[i] = 0; validFrom[i] = 0; copyGeneration[i] = 0;
  copyReferences[i] = 0
}

inline revokeCopy(i, revokedAt) { if :: validFrom[i] < revokedAt -> dropCopy(i) :: else fi }

inline installCopy(i, rowVersionRead, rowFence, rowGeneration) {
  if
#ifdef NO_PLACEHOLDER
  :: rowFence != 0 ->
#else
  :: rowFence != 0 && slot[i] == SELF ->
#endif
     slot[i] = VALUE; copyVersion[i] = rowVersionRead; copyFence[i] = rowFence;
     validFrom[i] = rowFence % POSITIONS_PER_EPOCH; copyGeneration[i] = rowGeneration
  :: rowFence == 0 && slot[i] == SELF -> dropCopy(i)
  :: else
  fi
}

/* Parts of scripts */

inline getOrCreateFence(result) {
  if :: fence == 0 -> fence = epoch * POSITIONS_PER_EPOCH + position :: else fi;
  result = fence
}

/* A registration under a former member ID has no effect, but its caller cannot tell. */
inline addSharer(i, result) {
  if :: i == HOLDER && IS_MEMBER -> registrations = registrations | BIT(generation) :: else fi;
  result = (i == HOLDER -> generation : UNREGISTERED)
}

inline lockAndRevoke() { lockOwner = SELF; fence = 0; position++ }

inline deleteInbox() { inbox[1] = 0; inbox[2] = 0; inbox[3] = 0 }

inline removeMember() {
  memberId = 0; registrations = 0; reportedGeneration = 0;
  sentNumber = 0; leasedAtNumber = 0; mayHaveLease = false; deleteInbox()
}

/* HeartbeatTask, Inbox and heartbeat.lua */

#define CURRENT_REPORT (HAS_LEASE -> knownGeneration : UNLEASED_REPORT)

proctype runHeartbeats() {
  byte requestedAt, report, replyEpoch, replyMemberId, replyGeneration, replyNumber, replyPosition;
  bool isGranted, hasGap;
end:
  do
  :: d_step { /* the blocking read between heartbeats */
       IS_MEMBER && appliedNumber < sentNumber && inbox[appliedNumber + 1] != 0;
       appliedNumber++;
       if :: inbox[appliedNumber] != OTHER_KEY -> revokeCopy(HOLDER, inbox[appliedNumber]) :: else fi
     }
#ifdef NO_SEQUENTIAL_INBOX
  :: d_step { IS_MEMBER && appliedNumber < sentNumber && inbox[sentNumber] == OTHER_KEY; appliedNumber = sentNumber }
#endif
  :: leaseRequestedAt = 0 /* the lease expires, or a heartbeat fails */
#ifdef DELAY_HEARTBEAT
  :: d_step { lateReport == 0; lateReport = CURRENT_REPORT }
#endif
  :: d_step { requestedAt = now; report = CURRENT_REPORT }
     atomic {
       if :: isGranted = IS_MEMBER :: skip /* SKIP: no lease is requested after a failure */ fi;
       d_step {
         if :: memberId == 0 -> lastMemberId++; memberId = lastMemberId :: else fi;
         isSilent = false; isOvertaken = lateReport != 0;
         reportedGeneration = MIN(report, generation); report = 0;
         replyEpoch = epoch; replyMemberId = memberId; replyGeneration = generation;
         if
         :: isGranted ->
            mayHaveLease = true; leasedAtNumber = sentNumber; replyNumber = appliedNumber;
            do
            :: replyNumber < sentNumber ->
               replyNumber++;
               hasGap = hasGap || inbox[replyNumber] == 0;
               if :: inbox[replyNumber] != OTHER_KEY -> replyPosition = MAX(replyPosition, inbox[replyNumber]) :: else fi
            :: else -> break
            od
         :: else -> requestedAt = 0
         fi;
         skip
       }
       if :: skip :: goto forgetReply /* the reply is lost */ fi
     }
     if
     :: d_step { replyMemberId != knownMemberId; leaseRequestedAt = 0 }
        d_step { knownEpoch = replyEpoch; knownMemberId = replyMemberId; appliedNumber = 0 }
#ifndef NO_REJOIN_CLEAR
        d_step { dropCopy(HOLDER) }
#endif
        knownGeneration = replyGeneration
     :: d_step { replyMemberId == knownMemberId; knownGeneration = replyGeneration }
     fi;
#ifdef NO_CATCH_UP
     if :: isGranted -> leaseRequestedAt = requestedAt :: else fi;
#endif
     d_step {
#ifndef NO_GAP_CLEAR
       if :: hasGap -> dropCopy(HOLDER) :: else fi;
#endif
       if :: isGranted -> revokeCopy(HOLDER, replyPosition); appliedNumber = replyNumber :: else fi;
       replyEpoch = 0; replyMemberId = 0; replyGeneration = 0; replyNumber = 0; replyPosition = 0; hasGap = false
     }
     atomic {
       if :: isGranted -> leaseRequestedAt = requestedAt :: else fi;
forgetReply:
       requestedAt = 0; isGranted = false; hasGap = false;
       replyEpoch = 0; replyMemberId = 0; replyGeneration = 0; replyNumber = 0; replyPosition = 0
     }
  od
}

/* SharedStore.getIfFresh, ReadProtocol and get_fences.lua */

#ifdef NO_GENERATION_CHECK
#define COVERS(leaseGeneration, registeredIn) true
#else
#define COVERS(leaseGeneration, registeredIn) (registeredIn + 1 >= leaseGeneration)
#endif

proctype readKey(bit i; byte readCount) {
  byte expected, actual, cachedFence, replyFence, seenGeneration;
begin:
  atomic {
    expected = minVersion;
    if :: i == HOLDER && HAS_LEASE :: goto fetch fi
  }
#ifdef NO_GENERATION_BEFORE_COPY
  atomic {
    if :: slot[i] == VALUE -> actual = copyVersion[i]; seenGeneration = copyGeneration[i] :: else -> goto fetch fi
  }
  atomic { if :: COVERS(knownGeneration, seenGeneration) -> goto finish :: else -> actual = 0; seenGeneration = 0 fi }
#else
  seenGeneration = knownGeneration;
  atomic {
    if
    :: slot[i] == VALUE && COVERS(seenGeneration, copyGeneration[i]) -> actual = copyVersion[i]; goto finish
    :: else -> seenGeneration = 0
    fi
  }
#endif
fetch:
  skip;
  d_step { /* The placeholder or the existing copy is in the index before the fence is read. */
    if
    :: slot[i] == EMPTY -> slot[i] = SELF
    :: slot[i] == VALUE ->
       actual = copyVersion[i]; cachedFence = copyFence[i]; copyReferences[i] = copyReferences[i] | BIT(_pid)
    :: else
    fi
  }
  d_step {
    if
    :: KNOWS_EPOCH(i) && lockOwner == 0 ->
       getOrCreateFence(replyFence);
#ifdef NO_READER_REGISTRATION
       seenGeneration = generation
#else
       addSharer(i, seenGeneration)
#endif
    :: else
    fi
  }
  atomic {
    if
    :: cachedFence != 0 && cachedFence == replyFence ->
       if :: HAS_REFERENCE(i) -> copyGeneration[i] = MAX(copyGeneration[i], seenGeneration) :: else fi;
       goto finish
    :: else ->
       if :: HAS_REFERENCE(i) -> dropCopy(i); slot[i] = SELF :: else fi;
       actual = 0; cachedFence = 0
    fi
  }
  actual = rowVersion;
  atomic {
    installCopy(i, actual, replyFence, seenGeneration);
finish:
    assert(actual >= expected);
    if :: epoch == 1 -> minVersion = MAX(minVersion, actual) :: else fi;
    copyReferences[i] = copyReferences[i] & ~BIT(_pid);
    expected = 0; actual = 0; cachedFence = 0; replyFence = 0; seenGeneration = 0; readCount--
  }
  if :: readCount > 0 -> goto begin :: else fi
}

/* SharedTransaction, RedisLock, RevocationSender and their scripts */

#ifdef NO_BROADCAST
#define IS_SHARER (registrations != 0)
#else
#define IS_SHARER (registrations != 0 || evictedGenerations != 0)
#endif

proctype writeKey(bit i) {
  byte myEpoch, myToken, myVersion, revokedAt, recipient, number, startedAt, replyFence, replyGeneration;
  d_step { /* lock_keys.lua. Taking over a held lock stands for the repair of an abandoned one. */
    KNOWS_EPOCH(i);
#ifndef NO_EPOCH_WAIT
    expireLeases(epochStartedAt);
#endif
    lockAndRevoke(); token++; versionCount++;
    myEpoch = epoch; myToken = token; myVersion = versionCount; revokedAt = position;
    if :: IS_SHARER && !(i == HOLDER && IS_MEMBER) -> recipient = memberId :: else fi;
#ifdef NO_CLEAR_AT_UNLOCK
    registrations = 0
#endif
  }
  d_step { revokeCopy(i, revokedAt) }
  atomic { /* send_revocations.lua */
    if
    :: recipient != 0 && myEpoch != epoch -> goto finish
#ifdef NO_LAPSED_INBOX
    :: recipient != 0 && myEpoch == epoch && recipient == memberId && mayHaveLease ->
#else
    :: recipient != 0 && myEpoch == epoch && recipient == memberId ->
#endif
       sentNumber++; inbox[sentNumber] = revokedAt;
#ifndef NO_ACK_WAIT
       if :: mayHaveLease -> number = sentNumber; startTimer(startedAt) :: else fi
#endif
    :: else
    fi
  }
  atomic {
    if
    :: number == 0
    /* An acknowledgement arrives, from the writer's stream or through find_pending_acks.lua. */
    :: number != 0 && knownMemberId == recipient && appliedNumber >= number
    :: number != 0 && myEpoch == epoch && (memberId != recipient || !mayHaveLease)
    :: number != 0 -> /* find_pending_acks.lua with LEASE_ELAPSED */
       expireLeases(startedAt);
       if
       :: myEpoch != epoch -> goto finish
#ifdef NO_LAPSE_CHECK
       :: myEpoch == epoch && memberId == recipient -> mayHaveLease = false
#else
       :: myEpoch == epoch && memberId == recipient && leasedAtNumber < number -> mayHaveLease = false
#endif
       :: else
       fi
    fi;
    recipient = 0; number = 0; startedAt = 0
  }
  d_step { dropCopy(i); slot[i] = SELF; validFrom[i] = revokedAt; revokedAt = 0; myEpoch = 0 }
  d_step { if :: myToken > rowToken -> rowToken = myToken; rowVersion = myVersion :: else fi; myToken = 0 }
  d_step { /* unlock.lua with CONFIRM_REVOCATION */
    if
    :: lockOwner == SELF ->
       lockOwner = 0; registrations = 0; getOrCreateFence(replyFence);
#ifdef NO_WRITER_REGISTRATION
       replyGeneration = generation
#else
       addSharer(i, replyGeneration)
#endif
    :: else
    fi
  }
  atomic {
    installCopy(i, myVersion, replyFence, replyGeneration);
    if :: replyFence != 0 -> minVersion = MAX(minVersion, myVersion) :: else /* the call throws */ fi;
finish:
    myEpoch = 0; myToken = 0; myVersion = 0; revokedAt = 0; recipient = 0; number = 0; startedAt = 0;
    replyFence = 0; replyGeneration = 0
  }
}

/* An operation on PEER whose lock revokes, but which then has nothing to write and sends nothing. */
proctype lockWithoutWriting() {
  d_step { lockOwner == 0; lockAndRevoke() }
  d_step { /* unlock.lua with CONFIRM */
    if
    :: lockOwner == SELF ->
       lockOwner = 0;
#ifdef NO_WAIT_BEFORE_CLEAR
       registrations = 0
#endif
    :: else
    fi
  }
}

/* rotate_directory.lua, in the heartbeat of any instance */

#ifdef NO_RETIREMENT_WAIT
#define ALL_REPORTED true
#else
#define ALL_REPORTED (memberId == 0 || reportedGeneration == generation)
#endif

proctype rotateDirectory() {
end:
  do
  :: d_step { epoch == 1 && generation < LAST_GENERATION && oldestGeneration >= generation - 1; generation++ }
  :: d_step {
       oldestGeneration < generation - 1 && ALL_REPORTED;
       registrations = registrations & ~BIT(oldestGeneration);
       evictedGenerations = evictedGenerations & ~BIT(oldestGeneration);
       oldestGeneration++
     }
  od
}

/* RegistrationRenewer and renew_sharer.lua, which compares no fence */
proctype renewRegistration() {
  byte registeredIn, copyEpoch, replyGeneration;
end:
  d_step {
    slot[HOLDER] == VALUE && copyGeneration[HOLDER] == knownGeneration - 1;
    registeredIn = copyGeneration[HOLDER]; copyEpoch = copyFence[HOLDER] / POSITIONS_PER_EPOCH;
    copyReferences[HOLDER] = copyReferences[HOLDER] | BIT(_pid)
  }
  d_step {
    if
#ifdef NO_RENEWAL_CHECK
    :: copyEpoch == epoch -> addSharer(HOLDER, replyGeneration)
#else
    :: copyEpoch == epoch && registeredIn >= oldestGeneration -> addSharer(HOLDER, replyGeneration)
#endif
    :: else
    fi;
    registeredIn = 0; copyEpoch = 0
  }
  d_step {
    if :: HAS_REFERENCE(HOLDER) -> copyGeneration[HOLDER] = MAX(copyGeneration[HOLDER], replyGeneration) :: else fi;
    copyReferences[HOLDER] = copyReferences[HOLDER] & ~BIT(_pid); replyGeneration = 0
  }
}

#include "faults.pml"
