package io.arknet.redis.data;

import static java.util.Objects.requireNonNull;

import org.springframework.data.redis.connection.SetCondition;

/** Which Spring Data Redis is on the class path. The same jar runs on 4.0 and later. */
final class SpringDataVersion {
    static final boolean AT_LEAST_4_1 = hasSetCondition();

    private SpringDataVersion() {}

    /** A class literal, unlike a look-up by name, needs no hint in a native image. */
    private static boolean hasSetCondition() {
        try {
            requireNonNull(SetCondition.class);
            return true;
        } catch (NoClassDefFoundError absent) {
            return false;
        }
    }
}
