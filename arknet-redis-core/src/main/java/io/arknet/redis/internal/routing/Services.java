package io.arknet.redis.internal.routing;

import io.arknet.redis.internal.connection.Budget;
import io.arknet.redis.internal.connection.Failure;
import java.util.stream.Stream;

/** Two services as one. */
public record Services(Service first, Service second) implements Service {
    @Override
    public void refuse(Failure failure) {
        first.refuse(failure);
        second.refuse(failure);
    }

    @Override
    public void onSharedConnectionSuspect() {
        first.onSharedConnectionSuspect();
        second.onSharedConnectionSuspect();
    }

    @Override
    public Stream<Budget> budgets() {
        return Stream.concat(first.budgets(), second.budgets());
    }

    @Override
    public void drain(Failure failure, Runnable whenIdle) {
        first.drain(failure, () -> second.drain(failure, whenIdle));
    }

    @Override
    public void terminate(Failure failure) {
        first.terminate(failure);
        second.terminate(failure);
    }
}
