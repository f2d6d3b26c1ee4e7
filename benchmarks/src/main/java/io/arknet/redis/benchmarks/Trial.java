package io.arknet.redis.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** One contender on one workload. */
record Trial(Workload workload, Contender contender) {

    /** The trials that share rounds. */
    static List<Trial> of(Workload workload, List<Contender> chosen) {
        return workload.withTenth()
                .flatMap(part -> part.contenders().stream()
                        .filter(chosen::contains)
                        .map(contender -> new Trial(part, contender)))
                .toList();
    }

    /** A different one is first in each round, so that a machine whose speed drifts favours nobody. */
    static List<Trial> inRound(int round, List<Trial> trials) {
        List<Trial> order = new ArrayList<>(trials);
        Collections.rotate(order, 1 - round);
        return order;
    }

    /** The workload's title, and what sets a variant of ours apart. */
    String title() {
        return workload.title() + contender.title().replace(Contender.ARKNET.title(), "");
    }

    /** A name that is fit for a file. */
    String name() {
        return workload.name() + "_" + contender.option();
    }
}
