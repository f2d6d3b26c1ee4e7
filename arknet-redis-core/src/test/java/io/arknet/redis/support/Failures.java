package io.arknet.redis.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Asserts how a call fails, and returns the exception for further checks. */
public final class Failures {
    private Failures() {}

    public static RedisException notRun(ErrorCode code, ThrowingCallable call) {
        return check(code, false, catchThrowable(call));
    }

    public static RedisException mayHaveRun(ErrorCode code, ThrowingCallable call) {
        return check(code, true, catchThrowable(call));
    }

    public static RedisException notRun(ErrorCode code, Future<?> call) {
        return check(code, false, failureOf(call));
    }

    public static RedisException mayHaveRun(ErrorCode code, Future<?> call) {
        return check(code, true, failureOf(call));
    }

    private static Throwable failureOf(Future<?> call) {
        Throwable thrown = catchThrowable(() -> call.get(20, TimeUnit.SECONDS));
        while (thrown != null && thrown.getCause() != null && !(thrown instanceof RedisException)) {
            thrown = thrown.getCause();
        }
        return thrown;
    }

    private static RedisException check(ErrorCode code, boolean mayHaveRun, Throwable thrown) {
        assertThat(thrown).isInstanceOf(RedisException.class);
        RedisException failure = (RedisException) thrown;
        assertThat(failure.code()).as("code of %s", failure).isEqualTo(code);
        assertThat(failure.mayHaveRun()).as("mayHaveRun of %s", failure).isEqualTo(mayHaveRun);
        return failure;
    }
}
