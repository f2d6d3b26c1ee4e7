package io.arknet.redis.spring;

import io.arknet.redis.RedisUrl;
import io.arknet.redis.spring.internal.BaseOptions;
import io.arknet.redis.spring.internal.TlsRules;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The properties that give way to an {@link ArknetRedisConnectionDetails} bean, because they describe a server. */
final class ReplacedOptions {
    private static final Logger log = LoggerFactory.getLogger(ReplacedOptions.class);
    private static final String SERVER =
            "url|host|port|socket|address_map|servers|username|password|database|cluster.nodes|sentinel\\..*";

    private ReplacedOptions() {}

    static OptionGroup remove(OptionGroup settings, ArknetRedisConnectionDetails details, @Nullable BaseOptions base) {
        boolean hasBundle = details.getSslBundle() != null;
        boolean plain = turnsTlsOff(details);
        boolean keepsSentinelTls = details.getConnectOptions().sentinel() != null && !TlsRules.mayTurnTlsOff(details);
        Predicate<String> replaced = option -> SentinelOptionsReader.isAboutTls(option)
                ? !keepsSentinelTls
                : option.matches(SERVER)
                        || (plain && TlsSettings.isAboutTls(option))
                        || (hasBundle && TlsSettings.isAboutFiles(option));
        List<String> unused = OptionNames.ALL.stream()
                .filter(replaced)
                .filter(settings::mentions)
                .toList();
        List<String> names =
                new ArrayList<>(unused.stream().map(settings::fullName).toList());
        if (plain && (serverAsksForTls(settings, base) || unused.stream().anyMatch(TlsSettings::isAboutTls))) {
            if (base != null && base.asksForTls()) {
                names.add(base.name());
            }
            log.warn("TLS is off, because the container has none. It takes the place of {}", names);
        } else if (!unused.isEmpty()) {
            log.info("The ArknetRedisConnectionDetails bean takes the place of {}", names);
        }
        return settings.without(replaced);
    }

    /** Whether the details are those of a container without TLS, to which no TLS property applies. */
    static boolean turnsTlsOff(ArknetRedisConnectionDetails details) {
        return TlsRules.mayTurnTlsOff(details)
                && details.getSslBundle() == null
                && !details.getConnectOptions().tls();
    }

    /** Whether the replaced URL or the other source asks for TLS. */
    static boolean serverAsksForTls(OptionGroup settings, @Nullable BaseOptions base) {
        return RedisUrl.asksForTls(settings.text("url")) || (base != null && base.asksForTls());
    }
}
