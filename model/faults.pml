/* The faults that protocol.pml must tolerate, and the options that select faults and processes. */

proctype evictFence() { fence = 0 }

proctype evictGeneration() {
  byte evicted;
  atomic {
    if :: evicted = oldestGeneration :: evicted = MAX(oldestGeneration, generation - 1) :: evicted = generation fi;
    registrations = registrations & ~BIT(evicted); evictedGenerations = evictedGenerations | BIT(evicted);
    evicted = 0
  }
}

/* The inbox is evicted or trimmed. The revocation of another key then follows the gap. */
proctype evictInbox() {
  d_step { deleteInbox() }
  d_step { if :: memberId != 0 -> sentNumber++; inbox[sentNumber] = OTHER_KEY :: else fi }
}

/* MembershipMonitor: HOLDER has sent no heartbeat for much longer than a lease. */
proctype forgetMember() {
  byte startedAt;
  d_step { isSilent = true; startTimer(startedAt) }
  d_step {
#ifndef NO_MEMBER_TIMEOUT
    expireLeases(startedAt);
#endif
    if :: isSilent -> removeMember() :: else fi;
    isSilent = false; startedAt = 0
  }
}

proctype deliverLateHeartbeat() {
end:
  d_step {
    lateReport != 0;
    if
#ifdef NO_HEARTBEAT_SEQUENCE
    :: memberId != 0 -> reportedGeneration = MIN(lateReport, generation)
#else
    :: memberId != 0 && !isOvertaken -> reportedGeneration = MIN(lateReport, generation)
#endif
    :: else
    fi;
    lateReport = UNLEASED_REPORT; isOvertaken = true
  }
}

/* A flush, a restart or a failover begins an epoch. Tokens continue, since Scylla reserves them. */
proctype loseState() {
  d_step {
    epoch++; startTimer(epochStartedAt); position = 0; fence = 0; lockOwner = 0;
    generation = 1; oldestGeneration = 1; evictedGenerations = 0; removeMember();
#ifdef NO_TOKEN_RESERVATION
    token = 0
#endif
  }
}

/* copyReferences has 8 bits, so the processes that use it start first. */
init {
  atomic {
#ifdef THIRD_READ
    run readKey(HOLDER, 3);
#else
    run readKey(HOLDER, 2);
#endif
#ifdef HOLDER_READER
    run readKey(HOLDER, 1);
#endif
#ifdef PEER_READER
    run readKey(PEER, 2);
#endif
#ifdef RENEWAL
    run renewRegistration();
#endif
    run runHeartbeats();
    run writeKey(PEER);
#ifdef HOLDER_WRITER
    run writeKey(HOLDER);
#endif
#ifdef PEER_WRITER
    run writeKey(PEER);
#endif
#ifdef EMPTY_WRITE
    run lockWithoutWriting();
#endif
#ifdef ROTATION
    run rotateDirectory();
#endif
#ifdef EVICT_FENCE
    run evictFence();
#endif
#ifdef EVICT_GENERATION
    run evictGeneration();
#endif
#ifdef EVICT_INBOX
    run evictInbox();
#endif
#ifdef FORGET_MEMBER
    run forgetMember();
#endif
#ifdef DELAY_HEARTBEAT
    run deliverLateHeartbeat();
#endif
#ifdef LOSE_STATE
    run loseState();
#endif
  }
}
