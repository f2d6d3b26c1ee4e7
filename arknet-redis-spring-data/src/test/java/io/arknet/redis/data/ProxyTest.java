package io.arknet.redis.data;

import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.CachedClient;
import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import io.arknet.redis.testkit.RedisServer;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Lazy;
import org.springframework.data.redis.core.StringRedisTemplate;

/** The beans work behind Spring's subclass proxies, whose own fields are never set. */
class ProxyTest {
    @RegisterExtension
    static final RedisServer server = RedisServer.builder().build();

    record LazyUser(
            @Lazy RedisClient client,
            @Lazy RedisPool pool,
            @Lazy ArknetConnectionFactory factory) {}

    private final List<String> advised = new ArrayList<>();

    @Test
    void lazyInjectionConnectsOnFirstUse() {
        try (var context = new AnnotationConfigApplicationContext()) {
            context.registerBean(
                    "client",
                    RedisClient.class,
                    () -> RedisClient.connect(server.url()),
                    bean -> bean.setLazyInit(true));
            context.registerBean(
                    RedisPool.class, () -> context.getBean(RedisClient.class).pool(), bean -> bean.setLazyInit(true));
            context.registerBean(ArknetConnectionFactory.class, bean -> bean.setLazyInit(true));
            context.registerBean(LazyUser.class);
            context.refresh();
            LazyUser user = context.getBean(LazyUser.class);
            assertThat(context.getBeanFactory().containsSingleton("client")).isFalse();

            user.client().sync().set("lazy", "1");

            try (Lease lease = user.pool().acquire()) {
                assertThat(lease.sync().incr("lazy")).isEqualTo(2);
            }
            assertThat(new StringRedisTemplate(user.factory()).opsForValue().get("lazy"))
                    .isEqualTo("2");
            user.client().closeAndWait();
        }
    }

    @Test
    void adviceSeesCallsOnTheClientThePoolAndTheFactory() {
        RedisClient client = advise(RedisClient.connect(server.url()));
        try {
            RedisPool pool = advise(client.pool());
            var template = new StringRedisTemplate(advise(new ArknetConnectionFactory(client, pool)));

            template.opsForValue().set("advised", "1");
            pool.optimistic().run(List.of("advised"), (reads, writes) -> writes.set("copy", reads.get("advised")));

            assertThat(advise(client.cached()).sync().get("copy")).isEqualTo("1");
            assertThat(advised).contains("pool", "getConnection", "optimistic", "cached", "sync");
        } finally {
            client.closeAndWait();
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {RedisClient.class, CachedClient.class, RedisPool.class, ArknetConnectionFactory.class})
    void noMemberBypassesAProxy(Class<?> bean) {
        for (Class<?> type = bean; type != Object.class; type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                assertThat(Modifier.isFinal(method.getModifiers()))
                        .as("%s is final", method)
                        .isFalse();
            }
            for (Field field : type.getDeclaredFields()) {
                assertThat(field.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC))
                        .as("%s is private or static", field)
                        .isNotZero();
            }
        }
    }

    @SuppressWarnings("unchecked") // The proxy is of the target's class.
    private <T> T advise(T target) {
        ProxyFactory proxies = new ProxyFactory(target);
        proxies.setProxyTargetClass(true);
        proxies.addAdvice((MethodInterceptor) call -> {
            advised.add(call.getMethod().getName());
            return call.proceed();
        });
        Object proxy = proxies.getProxy();
        assertThat(AopUtils.isCglibProxy(proxy)).isTrue();
        return (T) proxy;
    }
}
