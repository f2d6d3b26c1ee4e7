package io.arknet.redis.spring;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.util.ClassUtils;

/** All that the core and the starter reach by reflection. Netty brings its own metadata, and Caffeine none. */
final class ArknetRedisHints implements RuntimeHintsRegistrar {
    private static final String CAFFEINE = "com.github.benmanes.caffeine.cache.";

    /** The core's classes that have a field updater or a {@code VarHandle}. */
    private static final List<String> WITH_ATOMIC_FIELDS = List.of("io.arknet.redis.internal.connection.RequestFuture");

    /**
     * The cache and the entry that Caffeine loads by name for a weight limit with an age limit, and their buffers. All
     * of them reach their own and their parents' fields through {@code VarHandle}s.
     */
    private static final List<String> OF_THE_LOCAL_CACHE =
            List.of("SSMWW", "PSWMW", "BoundedBuffer", "BoundedBuffer$RingBuffer", "MpscGrowableArrayQueue");

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        new BindingReflectionHintsRegistrar().registerReflectionHints(hints.reflection(), ArknetRedisProperties.class);
        for (String type : WITH_ATOMIC_FIELDS) {
            hints.reflection().registerType(TypeReference.of(type), MemberCategory.ACCESS_DECLARED_FIELDS);
        }
        for (String name : OF_THE_LOCAL_CACHE) {
            if (ClassUtils.isPresent(CAFFEINE + name, loader)) {
                registerWithParents(hints, ClassUtils.resolveClassName(CAFFEINE + name, loader));
            }
        }
    }

    private static void registerWithParents(RuntimeHints hints, Class<?> leaf) {
        for (Class<?> type = leaf; type.getName().startsWith(CAFFEINE); type = type.getSuperclass()) {
            hints.reflection()
                    .registerType(
                            type, MemberCategory.INVOKE_DECLARED_CONSTRUCTORS, MemberCategory.ACCESS_DECLARED_FIELDS);
        }
    }
}
