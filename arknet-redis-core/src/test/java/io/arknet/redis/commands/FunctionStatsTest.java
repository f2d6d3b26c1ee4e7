package io.arknet.redis.commands;

import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.RedisFuture;
import io.arknet.redis.Reply;
import io.arknet.redis.result.FunctionStats;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;

class FunctionStatsTest extends TypedCommandTest {
    @Test
    void countsWhatIsLoadedAndNamesWhatIsRunning() {
        redis.configSet("busy-reply-threshold", "10");
        redis.functionLoadReplace("""
                #!lua name=stats
                redis.register_function('spin', function() while true do end end)
                redis.register_function('rest', function() end)
                """);
        assertThat(redis.functionStats())
                .isEqualTo(new FunctionStats(null, Map.of("LUA", new FunctionStats.Engine(1, 2))));

        RedisFuture<Reply> spinning = clients.connect(server.url()).async().fcall("spin", List.of());
        FunctionStats.Running running =
                await().until(() -> redis.functionStats().running(), Objects::nonNull);
        redis.functionKill();

        assertThat(running.name()).isEqualTo("spin");
        assertThat(running.duration()).isBetween(Duration.ofMillis(10), Duration.ofSeconds(10));
        assertThat(mayHaveRun(SERVER_ERROR, spinning)).hasMessageContaining("killed");
    }
}
