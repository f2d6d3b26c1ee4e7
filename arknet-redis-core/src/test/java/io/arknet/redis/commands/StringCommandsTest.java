package io.arknet.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class StringCommandsTest extends TypedCommandTest {
    @Test
    void getGivesWhatSetStored() {
        assertThat(redis.get(NON_ASCII)).isNull();
        redis.set(NON_ASCII, NON_ASCII);
        binary.set(BINARY, BINARY);

        assertThat(redis.get(NON_ASCII)).isEqualTo(NON_ASCII);
        assertThat(binary.get(BINARY)).isEqualTo(BINARY);
    }
}
