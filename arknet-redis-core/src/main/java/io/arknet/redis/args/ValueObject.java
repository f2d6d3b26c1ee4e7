package io.arknet.redis.args;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Equality by content for options. They are not records, whose constructors and patterns break when a field is added. */
abstract class ValueObject {
    abstract @Nullable Object[] fields();

    @Override
    public boolean equals(@Nullable Object other) {
        return getClass().isInstance(other)
                && other instanceof ValueObject that
                && Arrays.deepEquals(fields(), that.fields());
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(fields());
    }

    @Override
    public String toString() {
        return getClass().getSimpleName() + Arrays.deepToString(fields());
    }
}
