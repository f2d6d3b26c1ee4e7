package io.arknet.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.support.Clients;
import io.arknet.redis.testkit.RedisServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FirstStepsTest {
    @RegisterExtension
    static final RedisServer server = RedisServer.builder().build();

    @RegisterExtension
    final Clients clients = new Clients();

    @Test
    void everyViewSeesTheSameData() {
        RedisClient client = clients.connect(server.url());
        client.sync().set("k", "v");

        var batch = client.pipeline();
        Queued<String> queued = batch.get("k");
        batch.execute();

        assertThat(client.sync().get("k")).isEqualTo("v");
        assertThat(client.async().get("k").join()).isEqualTo("v");
        assertThat(queued.get()).isEqualTo("v");
        assertThat(client.call("GET", "k")).isEqualTo(new Reply.BulkString("v"));
    }

    @Test
    void aLeaseRunsAWatchedTransaction() {
        RedisPool pool = clients.pool(server.url(), options -> options.maxConnections(1));
        for (long round = 1; round <= 2; round++) {
            try (Lease lease = clients.acquire(pool)) {
                lease.sync().watch("n");
                var transaction = lease.transaction();
                Queued<Long> count = transaction.incr("n");
                assertThat(transaction.execute().aborted()).isFalse();
                assertThat(count.get()).isEqualTo(round);
            }
        }
    }
}
