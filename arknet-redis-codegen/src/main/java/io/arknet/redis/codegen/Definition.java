package io.arknet.redis.codegen;

import java.util.List;

/**
 * One hand-written command method, as source text.
 *
 * @param group the simple name of the class that holds it
 * @param result what is between the brackets of its {@code Command<…>}
 */
record Definition(
        String group,
        String javadoc,
        String name,
        List<String> typeParameters,
        String result,
        List<String> parameters,
        List<String> parameterNames,
        boolean safeVarargs) {}
