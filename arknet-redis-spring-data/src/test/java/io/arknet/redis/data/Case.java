package io.arknet.redis.data;

import io.arknet.redis.RedisClient;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.springframework.data.redis.connection.RedisCommandsProvider;
import org.springframework.data.redis.connection.RedisConnection;

/** One call of a driver method, and how to compare what two drivers make of it. */
final class Case {
    final Method method;
    final Object[] arguments;
    final Options options;

    /** What {@link Cases} may say about a call before making it. */
    static final class Options {
        /** Removes what changes from run to run. */
        UnaryOperator<Object> view = result -> result;
        /** Reports an effect other than on the data, and undoes it. */
        Function<RedisClient, Object> effect = admin -> "";

        boolean onOtherKeys = true;
        boolean leavesState;
        /** Why we do not do as Lettuce does, and part of what we do instead. */
        String difference;

        String ours;
        Set<Mode> differsIn = Set.of();
        /** For a command that the test servers lack: what we send, and what a newer server would answer. */
        String wire;

        String reply;
    }

    Case(Method method, Object[] arguments, Options options) {
        this.method = method;
        this.arguments = arguments == null ? new Object[0] : arguments;
        this.options = options;
    }

    Case with(int index, Object argument) {
        Object[] changed = arguments.clone();
        changed[index] = argument;
        return new Case(method, changed, options);
    }

    /** This call, and the same on a key that is missing and on one of the wrong type. */
    List<Case> variants() {
        if (!options.onOtherKeys || arguments.length == 0 || !(arguments[0] instanceof byte[] key)) {
            return List.of(this);
        }
        byte[] wrongType = Arrays.equals(key, Dataset.LIST) ? Dataset.HASH : Dataset.LIST;
        return List.of(this, with(0, Dataset.MISSING), with(0, wrongType));
    }

    Object callOn(RedisConnection connection) {
        try {
            return method.invoke(group(connection), arguments);
        } catch (InvocationTargetException e) {
            throw (RuntimeException) e.getCause();
        } catch (IllegalAccessException e) {
            throw new LinkageError(method.toString(), e);
        }
    }

    private Object group(RedisConnection connection) throws InvocationTargetException, IllegalAccessException {
        for (Method accessor : RedisCommandsProvider.class.getMethods()) {
            if (accessor.getReturnType() == method.getDeclaringClass()) {
                return accessor.invoke(connection);
            }
        }
        return connection;
    }

    @Override
    public String toString() {
        return method.getName() + Shown.of(arguments);
    }
}
