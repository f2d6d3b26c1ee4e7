package io.arknet.redis.chaos;

import java.nio.file.Path;

class SentinelChaosTest extends FailoverChaos {
    @Override
    Deployment deploy(Path folder) {
        return new Sentinels(CLIENTS_AND_POOLS);
    }
}
