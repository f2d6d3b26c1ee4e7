package io.arknet.redis.spring;

import io.arknet.redis.ConnectOptions;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.service.connection.ConnectionDetails;
import org.springframework.boot.ssl.SslBundle;

/**
 * A bean that says where Redis is, in place of the properties that do. {@code @ServiceConnection} and Docker Compose
 * provide one, and an application can define its own.
 */
public interface ArknetRedisConnectionDetails extends ConnectionDetails {
    /**
     * The server, its sentinels or its cluster, with the login and the database. The properties for those are not used.
     * The others, such as {@code client_name} and {@code protocol}, override these options. TLS is on if these options
     * or any property ask for it; only a test container or a Compose service can turn it off.
     */
    ConnectOptions getConnectOptions();

    /**
     * The certificates to trust and the client's key, which turn TLS on. It is asked for again for each connection.
     * Without one, the TLS properties apply.
     */
    default @Nullable SslBundle getSslBundle() {
        return null;
    }
}
