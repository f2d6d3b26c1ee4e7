package io.arknet.redis.spring.internal;

import java.util.List;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Has the starter make its client and pool only if a bean asks for them. */
public final class OnDemand implements BeanFactoryPostProcessor {
    private static final List<String> BEANS = List.of("arknetRedisClient", "arknetRedisPool");

    @Override
    public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
        BEANS.stream()
                .filter(beans::containsBeanDefinition)
                .forEach(name -> beans.getBeanDefinition(name).setLazyInit(true));
    }

    /** Whether nothing has asked for the bean so far. What only reports on it must not be the first to ask. */
    public static boolean isUnused(ConfigurableListableBeanFactory beans, String name) {
        return BEANS.contains(name)
                && beans.containsBeanDefinition(name)
                && beans.getBeanDefinition(name).isLazyInit()
                && !beans.containsSingleton(name);
    }
}
