package io.arknet.redis.data.cache;

import java.lang.reflect.Modifier;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInterceptor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.cache.Cache;
import org.springframework.cache.support.CompositeCacheManager;
import org.springframework.cache.transaction.TransactionAwareCacheDecorator;
import org.springframework.core.NativeDetector;
import org.springframework.data.redis.cache.RedisCache;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;

/**
 * Makes the caches of each Redis or composite cache manager serve methods that return a future, a {@code Mono} or a
 * {@code Flux}. Spring's own writer refuses those unless the driver is a reactive one. A manager keeps its writer, so
 * that it locks, clears and counts as the application chose.
 *
 * <p>Not API: it is public only so that the auto-configuration can reach it.
 */
public final class CacheManagerPostProcessor implements BeanPostProcessor {
    private static final Logger log = LoggerFactory.getLogger(CacheManagerPostProcessor.class);
    private static final String ADVICE = "Build its manager from the ArknetCacheWriter bean";

    private final Supplier<ArknetCacheWriter> writer;
    private final Set<Object> warnedOf = ConcurrentHashMap.newKeySet();

    /** The writer is asked for only once there is a manager. */
    public CacheManagerPostProcessor(Supplier<ArknetCacheWriter> writer) {
        this.writer = writer;
    }

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        if (!(bean instanceof RedisCacheManager || bean instanceof CompositeCacheManager)) {
            return bean;
        }
        ArknetCacheWriter ours = writer.get();
        if (bean.getClass() == RedisCacheManager.class) {
            return new ArknetCacheManager((RedisCacheManager) bean, ours, cache -> adapt(cache, ours));
        }
        if (Modifier.isFinal(bean.getClass().getModifiers()) || NativeDetector.inNativeImage()) {
            log.warn(
                    "The cache manager '{}' cannot be proxied, so it serves futures only on the ArknetCacheWriter bean",
                    name);
            return bean;
        }
        // The bean may be injected by its own class, so only a subclass can stand in for it.
        ProxyFactory proxy = new ProxyFactory(bean);
        proxy.setProxyTargetClass(true);
        proxy.addAdvice((MethodInterceptor) call -> {
            Object result = call.proceed();
            return result instanceof Cache cache && call.getMethod().getReturnType() == Cache.class
                    ? adapt(cache, ours)
                    : result;
        });
        return proxy.getProxy(bean.getClass().getClassLoader());
    }

    private Cache adapt(Cache cache, ArknetCacheWriter ours) {
        if (cache.getClass() == TransactionAwareCacheDecorator.class) {
            return new TransactionAwareCacheDecorator(
                    adapt(((TransactionAwareCacheDecorator) cache).getTargetCache(), ours));
        }
        if (!(cache instanceof RedisCache model)) {
            return cache;
        }
        RedisCacheWriter present = model.getNativeCache();
        if (model.getClass() != RedisCache.class) {
            // A subclass may make its own keys and values, so no copy of it would find its entries.
            if (!present.supportsAsyncRetrieve() && warnedOf.add(model.getClass())) {
                log.warn(
                        "{} refuses methods that return a future. {}.",
                        model.getClass().getName(),
                        ADVICE);
            }
            return model;
        }
        if (present instanceof ArknetCacheWriter own) {
            return new ArknetCache(model.getName(), own, model.getCacheConfiguration());
        }
        if (ours.hasLocalCache() && warnedOf.add(present.getClass())) {
            log.warn(
                    "The cache '{}' has its own RedisCacheWriter, so it has no local cache. {}.",
                    model.getName(),
                    ADVICE);
        }
        return present.supportsAsyncRetrieve()
                ? model
                : new RedisCache(model.getName(), ours.offloading(present), model.getCacheConfiguration()) {};
    }
}
