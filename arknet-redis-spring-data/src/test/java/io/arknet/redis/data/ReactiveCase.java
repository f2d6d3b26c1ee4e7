package io.arknet.redis.data;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import org.reactivestreams.Publisher;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.connection.ClusterInfo;
import org.springframework.data.redis.connection.ReactiveListCommands;
import org.springframework.data.redis.connection.ReactiveRedisConnection;
import org.springframework.data.redis.connection.ReactiveRedisConnection.CommandResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnectionFactory;
import org.springframework.data.redis.connection.RedisClusterNode;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One call of a reactive driver method. */
final class ReactiveCase {
    final Method method;
    private final Object[] arguments;

    ReactiveCase(Method method, Object[] arguments) {
        this.method = method;
        this.arguments = arguments;
    }

    String name() {
        return method.getName();
    }

    /** What the call emits, or how it fails. */
    String run(ReactiveRedisConnectionFactory factory, ReactiveRedisConnection connection) {
        try {
            return show(callOn(group(connection)));
        } catch (RuntimeException thrown) {
            // Lettuce's driver leaves the failures of a flux inside a response untranslated.
            DataAccessException translated = factory.translateExceptionIfPossible(thrown);
            return Shown.of(translated == null ? thrown : translated);
        }
    }

    /** The method itself, and those that Spring's default implementation of it calls. */
    Set<Method> reaches() {
        Set<Method> reached = new HashSet<>();
        Class<?> type = method.getDeclaringClass();
        callOn(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, called, passed) -> {
            reached.add(called);
            if (called.isDefault()) {
                return InvocationHandler.invokeDefault(proxy, called, passed);
            }
            return called.getReturnType() == Flux.class ? Flux.empty() : Mono.empty();
        }));
        return reached;
    }

    private Object callOn(Object group) {
        return invoke(
                method,
                group,
                Stream.of(arguments)
                        .map(argument -> argument instanceof ByteBuffer buffer ? buffer.duplicate() : argument)
                        .toArray());
    }

    private Object group(ReactiveRedisConnection connection) {
        Class<?> type = method.getDeclaringClass();
        return type.isInstance(connection)
                ? connection
                : Stream.of(ReactiveRedisConnection.class.getMethods())
                        .filter(accessor -> accessor.getName().endsWith("Commands"))
                        .map(accessor -> invoke(accessor, connection))
                        .filter(type::isInstance)
                        .findAny()
                        .orElseThrow();
    }

    static Object invoke(Method method, Object target, Object... arguments) {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw (RuntimeException) e.getCause();
        } catch (IllegalAccessException e) {
            throw new LinkageError(method.toString(), e);
        }
    }

    private String show(Object result) {
        String name = name();
        if (result instanceof Publisher<?> publisher) {
            List<?> elements = Flux.from(publisher).collectList().block(Duration.ofSeconds(10));
            return "flux" + show(elements);
        } else if (result instanceof CommandResponse<?, ?> response) {
            return response.getClass().getSimpleName() + " " + response.isPresent() + " " + show(response.getOutput());
        } else if (result instanceof List<?> list) {
            Stream<String> shown = list.stream().map(this::show);
            boolean unordered = name.matches("keys|scan|s(Inter|Union|Diff)|cluster.*");
            return (name.equals("getClientList") ? shown.distinct() : unordered ? shown.sorted() : shown)
                    .toList()
                    .toString();
        } else if (result instanceof Properties properties && name.equals("info")) {
            return properties.stringPropertyNames().stream()
                    .filter(key -> key.endsWith("run_id"))
                    .sorted()
                    .map(key -> key + "=" + properties.get(key))
                    .toList()
                    .toString();
        } else if (result instanceof Long time && name.matches("time|lastSave|pTtl|ttl|idletime")) {
            return time.toString().replaceAll("(?<=\\d\\d)\\d", "#");
        } else if (result instanceof RedisClusterNode node) {
            return node.getId();
        } else if (result instanceof ClusterInfo info) {
            return info.getState() + info.getSlotsOk();
        } else if (result instanceof Map<?, ?> replicas && name.equals("clusterGetMasterReplicaMap")) {
            return show(new ArrayList<>(replicas.keySet())) + replicas.values();
        } else if (result instanceof ReactiveListCommands.PopResult popped) {
            return Shown.of(popped.getRaw());
        }
        boolean varies = name.matches("randomKey|getClientList|createSubscription|idletime");
        return varies
                ? "something"
                : (result instanceof Number ? result.getClass().getSimpleName() : "") + Shown.of(result);
    }

    @Override
    public String toString() {
        return method.getName() + Shown.of(arguments);
    }
}
