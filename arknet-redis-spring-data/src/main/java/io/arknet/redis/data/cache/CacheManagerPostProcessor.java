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
 * Keeps the cached methods of each Redis or composite cache manager off the IO thread, and lets those on our writer share
 * async loads. A manager keeps its writer, so that it locks, clears and counts as the application chose.
 *
 * <p>Not API: it is public only so that the auto-configuration can reach it.
 */
public final class CacheManagerPostProcessor implements BeanPostProcessor {
    private static final Logger log = LoggerFactory.getLogger(CacheManagerPostProcessor.class);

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
        if (model.getClass() != RedisCache.class) {
            // A subclass may make its own keys and values, so no copy of it would find its entries.
            return model;
        }
        RedisCacheWriter present = model.getNativeCache();
        if (present instanceof ArknetCacheWriter own) {
            return new ArknetCache(model.getName(), own, model.getCacheConfiguration());
        }
        if (ours.hasLocalCache() && warnedOf.add(present.getClass())) {
            log.warn(
                    "The cache '{}' has its own RedisCacheWriter, so it has no local cache. Build its manager from the"
                            + " ArknetCacheWriter bean.",
                    model.getName());
        }
        return present.supportsAsyncRetrieve()
                ? new RedisCache(model.getName(), ours.offIoThread(present), model.getCacheConfiguration()) {}
                : model;
    }
}
