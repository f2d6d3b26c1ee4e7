package io.arknet.redis.args;

/** When a new expiry applies. Having no expiry counts as expiring infinitely late. */
public enum ExpireCondition {
    /** Only if there is no expiry yet. */
    NX,
    /** Only if there is an expiry already. */
    XX,
    /** Only if the new one is later, and so never where there is none. */
    GT,
    /** Only if the new one is earlier, and so always where there is none. */
    LT,
    /** Only if there is an expiry already and the new one is earlier. For keys; hash fields lack it. */
    XX_LT
}
