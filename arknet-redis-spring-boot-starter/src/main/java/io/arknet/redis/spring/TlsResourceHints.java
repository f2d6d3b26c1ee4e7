package io.arknet.redis.spring;

import java.util.List;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotContribution;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.io.ResourceLoader;

/** Puts the TLS files that the build's properties name on the class path into a native image. */
final class TlsResourceHints implements BeanFactoryInitializationAotProcessor {
    @Override
    public BeanFactoryInitializationAotContribution processAheadOfTime(ConfigurableListableBeanFactory beans) {
        OptionGroup settings = new OptionGroup(beans.getBean(ConfigurableEnvironment.class), OptionGroup.PREFIX);
        List<String> files = OptionNames.matching(".*(certificate_authority|_file)")
                .map(settings::text)
                .map(ValueFormats::unwrap)
                .filter(location -> location.startsWith(ResourceLoader.CLASSPATH_URL_PREFIX))
                .map(location -> location.replaceFirst(ResourceLoader.CLASSPATH_URL_PREFIX + "/*", ""))
                .toList();
        return (generation, code) -> files.forEach(generation.getRuntimeHints().resources()::registerPattern);
    }
}
