package io.arknet.redis.data;

import static io.arknet.redis.data.Buffers.arrays;

import org.reactivestreams.Publisher;
import org.springframework.data.redis.connection.ReactiveClusterHyperLogLogCommands;
import org.springframework.data.redis.connection.ReactiveRedisConnection.BooleanResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.NumericResponse;
import reactor.core.publisher.Flux;

/** Reactive commands on HyperLogLogs. */
final class ReactiveHyperLogLogGroup extends ReactiveGroup<HyperLogLogGroup>
        implements ReactiveClusterHyperLogLogCommands {
    ReactiveHyperLogLogGroup(ReactiveSession session) {
        super(session, HyperLogLogGroup::new);
    }

    @Override
    public Flux<NumericResponse<PfAddCommand, Long>> pfAdd(Publisher<PfAddCommand> commands) {
        return numbers(commands, (logs, command) -> logs.pfAdd(key(command), arrays(command.getValues())));
    }

    @Override
    public Flux<NumericResponse<PfCountCommand, Long>> pfCount(Publisher<PfCountCommand> commands) {
        return numbers(commands, (logs, command) -> logs.pfCount(arrays(command.getKeys())));
    }

    @Override
    public Flux<BooleanResponse<PfMergeCommand>> pfMerge(Publisher<PfMergeCommand> commands) {
        return done(commands, (logs, command) -> logs.pfMerge(key(command), arrays(command.getSourceKeys())));
    }
}
