package io.arknet.redis.features;

import io.arknet.redis.ConnectOptions;
import io.arknet.redis.Protocol;
import io.arknet.redis.testkit.Flavor;
import io.arknet.redis.testkit.RedisServer;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs its tests on Redis and Valkey, under RESP2 and RESP3. */
@ParameterizedClass(name = "{0} {1}")
@CsvSource({"REDIS, RESP2", "REDIS, RESP3", "VALKEY, RESP2", "VALKEY, RESP3"})
abstract class EveryServerTest extends FeatureTest {
    @RegisterExtension
    static final RedisServer valkeyServer =
            RedisServer.builder().flavor(Flavor.VALKEY).build();

    @Parameter(0)
    Flavor flavor;

    @Parameter(1)
    Protocol protocol;

    @Override
    RedisServer chooseServer() {
        return flavor == Flavor.REDIS ? redisServer : valkeyServer;
    }

    @Override
    ConnectOptions.Builder target(String url) {
        return super.target(url).protocol(protocol);
    }
}
