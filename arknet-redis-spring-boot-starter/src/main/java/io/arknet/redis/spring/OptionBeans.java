package io.arknet.redis.spring;

import io.arknet.redis.spring.internal.BaseOptions;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundles;

/** The beans that add to the properties of one prefix. */
record OptionBeans(
        @Nullable BaseOptions base,
        @Nullable ArknetRedisConnectionDetails details,
        @Nullable RedisCredentialsSupplier credentials,
        boolean hasBootsDetails,
        SslBundles bundles,
        List<ConnectOptionsCustomizer> connect,
        List<ClientOptionsCustomizer> client,
        List<PoolOptionsCustomizer> pool) {

    static OptionBeans in(BeanFactory beans) {
        return new OptionBeans(
                beans.getBeanProvider(BaseOptions.class).getIfAvailable(),
                beans.getBeanProvider(ArknetRedisConnectionDetails.class).getIfAvailable(),
                beans.getBeanProvider(RedisCredentialsSupplier.class).getIfAvailable(),
                UnreadPrefixes.hasBootsDetails(beans),
                beans.getBeanProvider(SslBundles.class).getIfAvailable(DefaultSslBundleRegistry::new),
                beans.getBeanProvider(ConnectOptionsCustomizer.class)
                        .orderedStream()
                        .toList(),
                beans.getBeanProvider(ClientOptionsCustomizer.class)
                        .orderedStream()
                        .toList(),
                beans.getBeanProvider(PoolOptionsCustomizer.class)
                        .orderedStream()
                        .toList());
    }

    /** Without the beans that name a server or a login, which were written for another server than this one. */
    OptionBeans forAnotherServer(ConnectOptionsCustomizer own) {
        return new OptionBeans(null, null, null, false, bundles, List.of(own), client, pool);
    }
}
