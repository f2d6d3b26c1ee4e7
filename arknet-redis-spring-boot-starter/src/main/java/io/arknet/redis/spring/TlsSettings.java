package io.arknet.redis.spring;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.spring.internal.BaseOptions;
import io.arknet.redis.spring.internal.BaseOptions.Bundle;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ssl.NoSuchSslBundleException;

/** Chooses the SSL bundle, and sees that nobody believes TLS to be on when it is off, or the reverse. */
final class TlsSettings {
    private static final Logger log = LoggerFactory.getLogger(TlsSettings.class);
    private static final String BUNDLE = "ssl.bundle";
    private static final String SWITCH = "client_options.tls";
    private static final String CLIENTS_FILES = "client_options.tls_(certificate|private_key)_.*";

    private final OptionGroup settings;
    private final OptionBeans beans;

    TlsSettings(OptionGroup settings, OptionBeans beans) {
        this.settings = settings;
        this.beans = beans;
    }

    static boolean isAboutTls(String option) {
        return option.contains(".tls") || isAboutFiles(option);
    }

    static boolean isAboutFiles(String option) {
        return option.equals(BUNDLE) || option.contains("certificate_") || option.contains("private_key_");
    }

    void applyBundle(ClientOptions.Builder client) {
        Bundle bundle = bundle();
        if (bundle == null) {
            return;
        }
        for (String option : OptionNames.ALL) {
            if (option.matches(CLIENTS_FILES) && settings.has(option)) {
                String source = settings.has(BUNDLE) ? settings.describe(BUNDLE) : bundle.name();
                throw settings.invalid(settings.describe(option) + " is set together with " + source
                        + ". Both say which certificates to use, so remove one of the two, or give it an empty value.");
            }
        }
        new BundleManagers(bundle).applyTo(client);
    }

    private @Nullable Bundle bundle() {
        ArknetRedisConnectionDetails details = beans.details();
        if (details != null && details.getSslBundle() != null) {
            return new Bundle(
                    "the SSL bundle of the ArknetRedisConnectionDetails bean",
                    () -> Objects.requireNonNull(details.getSslBundle()));
        }
        String name = (String) settings.value(BUNDLE);
        if (name != null) {
            try {
                beans.bundles().getBundle(name);
            } catch (NoSuchSslBundleException e) {
                throw settings.invalid(
                        settings.describe(BUNDLE) + " names no bundle. Those under spring.ssl.bundle are "
                                + beans.bundles().getBundleNames() + ".");
            }
            return Bundle.named(name, beans.bundles());
        }
        BaseOptions base = beans.base();
        return base == null || (details != null && ReplacedOptions.turnsTlsOff(details)) ? null : base.sslBundle();
    }

    void checkClient(boolean tlsIsOn) {
        check(SWITCH, BUNDLE, tlsIsOn);
    }

    void checkPool(boolean tlsIsOn) {
        check("pool_options.client_configuration.tls", "pool_options.certificate_authority", tlsIsOn);
    }

    private void check(String switchOption, String otherOption, boolean tlsIsOn) {
        if (tlsIsOn && isFalse(switchOption)) {
            log.warn(
                    "{} is false, but TLS stays on: rediss:// or another TLS option asks for it",
                    settings.describe(switchOption));
        }
        if (!tlsIsOn && !isFalse(switchOption)) {
            refuseEmpty(option -> option.startsWith(switchOption) || option.equals(otherOption));
        }
    }

    /** For connections that have no TLS, so that any of their TLS options that is present must be empty. */
    void refuseEmpty(Predicate<String> aboutTls) {
        if (isFalse(SWITCH)) {
            return;
        }
        for (String option : OptionNames.ALL) {
            if (aboutTls.test(option) && settings.mentions(option)) {
                throw settings.invalid(
                        option,
                        "is empty, which would leave TLS off. Give it a value, or say that you mean this" + " with "
                                + settings.fullName(SWITCH) + ": false");
            }
        }
    }

    private boolean isFalse(String option) {
        return Objects.equals(settings.value(option), false);
    }
}
