package io.arknet.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.Codec;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.Credentials;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.ServerException;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MigrationCommandsTest extends TypedCommandTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(4);

    private RedisServer other;
    private RedisClient otherClient;

    private ConnectOptions startTarget() {
        other = RedisServer.builder()
                .flavor(flavor)
                .password("s3cret")
                .user("mover", "other s3cret", "~*", "+@all")
                .start();
        ConnectOptions target = ConnectOptions.fromUrl(other.url()).toBuilder()
                .password("s3cret")
                .database(3)
                .build();
        otherClient = clients.connect(target, options -> {});
        return target;
    }

    @AfterEach
    void stopTarget() {
        if (other != null) {
            otherClient.closeAndWait();
            other.close();
        }
    }

    @Test
    void migrateMovesKeysAndOverwritesOnlyIfAsked() {
        String key = "{k}" + NON_ASCII;
        ConnectOptions target = startTarget();
        RedisCommands<String, String> there = otherClient.sync();
        redis.set(key, "new");
        binary.set(BINARY, BINARY);

        assertThat(redis.migrate(target, TIMEOUT, "missing")).isFalse();
        assertThat(binary.migrate(target, TIMEOUT, BINARY)).isTrue();
        assertThat(otherClient.sync(Codec.bytes(), Codec.bytes()).get(BINARY)).isEqualTo(BINARY);

        there.set(key, "old");
        redis.set("{k}free", "moves");
        assertThatThrownBy(() -> redis.migrate(target, TIMEOUT, key, "{k}free"))
                .hasMessageContaining("BUSYKEY")
                .isInstanceOfSatisfying(
                        ServerException.class, e -> assertThat(e.mayHaveRun()).isTrue());
        assertThat(there.mget(key, "{k}free")).containsExactly("old", "moves");

        assertThat(redis.migrate(target, TIMEOUT, List.of(key, "{k}missing"), true))
                .isTrue();
        assertThat(there.get(key)).isEqualTo("new");
        assertThat(redis.dbsize()).isZero();
    }

    @Test
    void migrateCopyKeepsTheKeysAndLogsInAsAUser() {
        ConnectOptions target = startTarget().toBuilder()
                .username("mover")
                .password("other s3cret")
                .build();
        redis.set("k", "1");

        assertThat(redis.migrateCopy(target, TIMEOUT, List.of("k"), false)).isTrue();
        assertThat(redis.incr("k")).isEqualTo(2);
        assertThatThrownBy(() -> redis.migrateCopy(target, TIMEOUT, List.of("k"), false))
                .hasMessageContaining("BUSYKEY")
                .hasMessageNotContaining("s3cret");
        assertThat(redis.migrateCopy(target, TIMEOUT, List.of("k"), true)).isTrue();

        assertThat(otherClient.sync().get("k")).isEqualTo("2");
        assertThat(redis.get("k")).isEqualTo("2");
    }

    @Test
    void aTargetThatTheCommandCannotHonourIsRefused() {
        ConnectOptions tls = ConnectOptions.builder().tls(true).build();
        ConnectOptions rotating = ConnectOptions.builder()
                .credentials(() -> new Credentials("u", "p"))
                .build();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> redis.migrate(tls, TIMEOUT, "k"))
                .withMessageContaining("tls-cluster");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> redis.migrate(rotating, TIMEOUT, "k"))
                .withMessageContaining("supplier");
    }
}
