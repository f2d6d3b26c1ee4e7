package io.arknet.redis.spring;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.SentinelOptions;
import io.arknet.redis.TlsFile;
import io.arknet.redis.spring.ArknetRedisProperties.Sentinel;
import io.arknet.redis.spring.internal.BaseOptions;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.PropertyMapper;

/** Reads {@code arknet.redis.sentinel}, alone or on top of the sentinels that {@link BaseOptions} name. */
final class SentinelOptionsReader {
    static final String GROUP = "sentinel.";

    private static final PropertyMapper ifSet = PropertyMapper.get();

    private final OptionGroup settings;
    private final Sentinel given;
    private final Function<String, TlsFile> files;

    SentinelOptionsReader(OptionGroup settings, Sentinel given, Function<String, TlsFile> files) {
        this.settings = settings;
        this.given = given;
        this.files = files;
    }

    static boolean usesTls(SentinelOptions sentinels, ConnectOptions primary, ClientOptions client) {
        return sentinels.targets(primary).get(0).tls()
                || sentinels.clientOptions(client).tls();
    }

    static boolean isAboutTls(String option) {
        return option.startsWith(GROUP + "tls");
    }

    /** The sentinels of connection details, with the TLS that these options ask for unless they have their own. */
    SentinelOptions withTls(SentinelOptions ofDetails) {
        if (ofDetails.clientOptions(ClientOptions.defaults()).tls()) {
            return ofDetails;
        }
        SentinelOptions merged = Objects.requireNonNull(over(ofDetails));
        return usesTls(merged, ConnectOptions.defaults(), ClientOptions.defaults()) ? merged : ofDetails;
    }

    /** The sentinels that these options name. A login or TLS options alone name none. */
    @Nullable
    SentinelOptions named() {
        return given.nodes() == null && given.master() == null ? null : over(null);
    }

    /** The other source's sentinels with these options applied, or null if neither has anything. */
    @Nullable
    SentinelOptions over(@Nullable SentinelOptions base) {
        SentinelOptions.Builder builder = SentinelOptions.builder();
        if (base != null) {
            ConnectOptions login = base.targets(ConnectOptions.defaults()).get(0);
            builder.nodes(base.nodes())
                    .master(base.master())
                    .username(login.username())
                    .password(login.password());
        } else if (OptionNames.matching(GROUP + ".*").noneMatch(settings::has)) {
            return null;
        }
        ifSet.from(given.nodes()).to(builder::nodes);
        ifSet.from(given.master()).to(builder::master);
        ifSet.from(given.username()).to(builder::username);
        ifSet.from(given.password()).to(builder::password);
        ifSet.from(given.tls()).to(builder::tls);
        ifSet.from(given.tlsCertificateAuthority()).as(files::apply).to(builder::tlsCertificateAuthority);
        ifSet.from(given.tlsCertificateFile()).as(files::apply).to(builder::tlsCertificateFile);
        ifSet.from(given.tlsPrivateKeyFile()).as(files::apply).to(builder::tlsPrivateKeyFile);
        ifSet.from(given.tlsPrivateKeyPassword()).to(builder::tlsPrivateKeyPassword);
        ifSet.from(given.tlsServerName()).to(builder::tlsServerName);
        return builder.build();
    }
}
