package io.arknet.redis.result;

/** What became of a hash field whose expiry was to be set or removed. */
public enum ExpiryChange {
    /** The field, or the whole hash, does not exist. */
    MISSING,
    /** The condition was not met, or there was no expiry to remove. */
    UNCHANGED,
    /** The expiry was set or removed. */
    CHANGED,
    /** The new expiry was already due, so the field was deleted. */
    DELETED
}
