package io.arknet.redis.spring.internal;

import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.service.connection.ConnectionDetails;

/** Decides whether the TLS that properties ask for outlives the connection details that replace their server. */
public final class TlsRules {
    /** By name, because Boot's Testcontainers and Docker Compose modules are optional. */
    private static final Set<String> CONTAINER_DETAILS = Set.of(
            "org.springframework.boot.testcontainers.service.connection"
                    + ".ContainerConnectionDetailsFactory$ContainerConnectionDetails",
            "org.springframework.boot.docker.compose.service.connection"
                    + ".DockerComposeConnectionDetailsFactory$DockerComposeConnectionDetails");

    private TlsRules() {}

    /** Only a test container or a Compose service may: it stands in for the server that the properties describe. */
    public static boolean mayTurnTlsOff(ConnectionDetails details) {
        return Stream.<Class<?>>iterate(details.getClass(), Objects::nonNull, Class::getSuperclass)
                .anyMatch(type -> CONTAINER_DETAILS.contains(type.getName()));
    }
}
