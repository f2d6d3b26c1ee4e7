package io.arknet.redis.spring;

import io.arknet.redis.Credentials;

/**
 * A bean that gives the login of the starter's client and pool, for passwords that rotate. It is not a {@code Supplier},
 * because Spring Cloud Function would publish what such a bean returns.
 */
@FunctionalInterface
public interface RedisCredentialsSupplier {
    /**
     * The present login. If it has an {@linkplain Credentials#expiresAt() expiry}, open connections log in again before
     * that. It is asked for then and at every handshake, which includes each reset of a pooled connection, so it should
     * cache. It may block, and is interrupted after {@code connect_timeout}.
     */
    Credentials get();
}
