package io.arknet.redis.data.autoconfigure;

import io.arknet.redis.data.ArknetBlockingConnectionFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.data.redis.listener.RedisMessageListenerContainer;

/**
 * Gives each listener container bean a daemon thread to wait in. With any driver but Lettuce's, a container holds a
 * thread for as long as it is subscribed, and takes it from the executor that is meant for its listeners.
 */
final class ListenerContainers implements BeanPostProcessor {
    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
        if (bean instanceof RedisMessageListenerContainer container
                && container.getConnectionFactory() instanceof ArknetBlockingConnectionFactory) {
            SimpleAsyncTaskExecutor threads = new SimpleAsyncTaskExecutor("arknet-redis-subscription-");
            threads.setDaemon(true);
            container.setSubscriptionExecutor(threads);
        }
        return bean;
    }
}
