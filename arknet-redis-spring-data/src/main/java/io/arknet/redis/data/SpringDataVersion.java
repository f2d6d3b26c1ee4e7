package io.arknet.redis.data;

import org.springframework.util.ClassUtils;

/** Which Spring Data Redis is on the class path. The same jar runs on 4.0 and later. */
final class SpringDataVersion {
    static final boolean AT_LEAST_4_1 = ClassUtils.isPresent(
            "org.springframework.data.redis.connection.SetCondition", SpringDataVersion.class.getClassLoader());

    private SpringDataVersion() {}
}
