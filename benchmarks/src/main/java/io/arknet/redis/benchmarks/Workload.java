package io.arknet.redis.benchmarks;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is measured, on whom, and what we aim for.
 *
 * @param name how it is spelled on the command line
 * @param tenth the same at a tenth of the size, measured in the same rounds to show how our cost grows
 */
record Workload(
        String name,
        String title,
        Traffic traffic,
        Link link,
        List<Contender> contenders,
        List<Target> targets,
        @Nullable Workload tenth) {

    /** How clients reach the server. */
    enum Link {
        PLAIN(0),
        TLS(0),
        DELAYED(1),
        DISTANT(15);

        private final int millisEachWay;

        Link(int millisEachWay) {
            this.millisEachWay = millisEachWay;
        }

        Duration delayEachWay() {
            return Duration.ofMillis(millisEachWay);
        }
    }

    Workload(String name, String title, Traffic traffic, List<Contender> contenders, Target... targets) {
        this(name, title, traffic, Link.PLAIN, contenders, List.of(targets), null);
    }

    Workload over(Link other) {
        return new Workload(name, title, traffic, other, contenders, targets, tenth);
    }

    Workload tenTimes(Workload smaller) {
        return new Workload(name, title, traffic, link, contenders, targets, smaller);
    }

    Stream<Workload> withTenth() {
        return Stream.concat(Stream.ofNullable(tenth), Stream.of(this));
    }

    @Override
    public String toString() {
        return name;
    }
}
