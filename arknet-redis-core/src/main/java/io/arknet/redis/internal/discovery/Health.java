package io.arknet.redis.internal.discovery;

import java.util.List;
import java.util.Map;

/** The state of a replica, from worst to best. */
public enum Health {
    /** It has stopped answering. */
    DOWN,
    /** It may be answering, but is not known to follow the primary. */
    ADRIFT,
    IN_SYNC;

    /** From its entry in {@code SENTINEL REPLICAS}. */
    static Health of(Map<String, String> fields) {
        List<String> flags = List.of(fields.getOrDefault("flags", "").split(",", -1));
        if (flags.contains("s_down")) {
            return DOWN;
        }
        boolean follows = "slave".equals(fields.get("role-reported")) && "ok".equals(fields.get("master-link-status"));
        return follows && !flags.contains("disconnected") ? IN_SYNC : ADRIFT;
    }

    /** The middle one, or the worse of the middle two, so that one sentinel that is frozen or cut off is outvoted. */
    static Health median(List<Health> votes) {
        return votes.stream().sorted().toList().get((votes.size() - 1) / 2);
    }
}
