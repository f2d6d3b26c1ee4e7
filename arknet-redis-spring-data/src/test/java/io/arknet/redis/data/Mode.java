package io.arknet.redis.data;

import java.util.Arrays;
import java.util.List;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.core.Cursor;

/** The ways to make a call. In a batch it stands between two others, so a result too many or too few shows. */
enum Mode {
    PLAIN,
    PIPELINED,
    IN_MULTI,
    IN_PIPELINED_MULTI;

    /** What came of the call: its results, or the type of its exception. */
    String run(Case call, RedisConnection connection) {
        try {
            return this == PLAIN ? Shown.of(call.options.view.apply(call.callOn(connection))) : batch(call, connection);
        } catch (RuntimeException e) {
            return Shown.of(e);
        }
    }

    private String batch(Case call, RedisConnection connection) {
        if (this != IN_MULTI) {
            connection.openPipeline();
        }
        if (this != PIPELINED) {
            connection.multi();
        }
        connection.ping();
        String returned;
        try {
            returned = Shown.of(call.callOn(connection));
        } catch (RuntimeException e) {
            returned = Shown.of(e);
        }
        if (call.method.getReturnType() == Cursor.class) {
            return returned; // Both refuse a scan here. Lettuce's driver also closes the connection, which we do not.
        }
        List<?> results = null;
        try {
            connection.ping();
            results = this == PIPELINED ? null : connection.exec();
        } finally {
            if (this != IN_MULTI) {
                results = connection.closePipeline();
            }
        }
        if (this == IN_PIPELINED_MULTI && results.size() == 1 && results.get(0) instanceof List<?> nested) {
            return returned + " then nested " + viewed(call, nested);
        }
        return returned + " then " + viewed(call, results);
    }

    private static String viewed(Case call, List<?> results) {
        if (results == null || results.size() != 3) {
            return Shown.of(results);
        }
        return Shown.of(Arrays.asList(results.get(0), call.options.view.apply(results.get(1)), results.get(2)));
    }
}
