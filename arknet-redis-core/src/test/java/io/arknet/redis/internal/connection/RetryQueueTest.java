package io.arknet.redis.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class RetryQueueTest {
    @Test
    void aCommandThatWasOnlyHalfAddedHoldsNoKeyOnceItIsRemoved() {
        var queue = new RetryQueue<Object>();
        var command = new FailsUnderItsKey();
        assertThatThrownBy(() -> queue.add(command, List.of("key"))).isInstanceOf(OutOfMemoryError.class);

        queue.remove(command);

        assertThat(queue.isEmpty()).isTrue();
        assertThat(queue.hasKeys()).isFalse();
    }

    /** Its second hashing is for its key's set, and stands in for that set's allocation on a full heap. */
    private static final class FailsUnderItsKey {
        private int hashings;

        @Override
        public int hashCode() {
            if (++hashings == 2) {
                throw new OutOfMemoryError("simulated");
            }
            return 0;
        }

        @Override
        public boolean equals(Object other) {
            return this == other;
        }
    }
}
