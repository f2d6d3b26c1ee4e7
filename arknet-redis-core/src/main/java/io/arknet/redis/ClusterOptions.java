package io.arknet.redis;

import static io.arknet.redis.OptionChecks.refusal;

import java.time.Duration;
import java.util.List;

/** Where to find a Redis Cluster. The login and TLS options are the client's, for every node. Immutable. */
public final class ClusterOptions {
    private final List<String> nodes;
    private final Duration refreshInterval;

    private ClusterOptions(Builder builder) {
        if (builder.nodes.isEmpty()) {
            throw refusal("cluster.nodes", "must name at least one node, as host or host:port");
        }
        nodes = builder.nodes.stream()
                .map(node -> OptionChecks.node("cluster.nodes", node, ConnectOptions.DEFAULT_PORT)
                        .endpoint())
                .distinct()
                .toList();
        refreshInterval = OptionChecks.timeout("cluster.refresh_interval", builder.refreshInterval);
    }

    /** A builder that starts from the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /** These {@linkplain Builder#nodes nodes}, with every other option at its default. */
    public static ClusterOptions of(String... nodes) {
        return builder().nodes(List.of(nodes)).build();
    }

    /** The nodes that are asked for the others, as {@code host:port}. One that answers is enough. */
    public List<String> nodes() {
        return nodes;
    }

    /** How often the slots are looked up when nothing suggests that they have moved. Default: 10 s. */
    public Duration refreshInterval() {
        return refreshInterval;
    }

    @Override
    public String toString() {
        return "ClusterOptions[nodes=" + nodes + ", refreshInterval=" + refreshInterval + "]";
    }

    /** Collects values, which {@link #build()} checks. */
    public static final class Builder {
        private List<String> nodes = List.of();
        private Duration refreshInterval = Duration.ofSeconds(10);

        private Builder() {}

        /** Each is {@code host} or {@code host:port}, with an IPv6 address in brackets. The default port is 6379. */
        public Builder nodes(List<String> nodes) {
            this.nodes = List.copyOf(nodes);
            return this;
        }

        /** Sets {@link ClusterOptions#refreshInterval()}. */
        public Builder refreshInterval(Duration interval) {
            this.refreshInterval = interval;
            return this;
        }

        /**
         * Builds the options.
         *
         * @throws InvalidOptionException if a value is bad
         */
        public ClusterOptions build() {
            return new ClusterOptions(this);
        }
    }
}
