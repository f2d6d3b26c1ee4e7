package io.arknet.redis.result;

/** What became of a stream's entry that was to be deleted. */
public enum EntryDeletion {
    /** The stream has no such entry or, for {@code xackdel}, it is not pending in the group. */
    MISSING,
    DELETED,
    /** It stays, because the policy is {@code ACKED} and a group has yet to read or acknowledge it. */
    STILL_REFERENCED
}
