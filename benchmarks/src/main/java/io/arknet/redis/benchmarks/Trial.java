package io.arknet.redis.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** One measurement to take. Rounds count from 1. */
record Trial(int round, Workload workload, Contender contender) {

    /**
     * Every round visits every workload, with its contenders back to back and a different one first each time, so that
     * a machine whose speed drifts favours nobody.
     */
    static List<Trial> schedule(Options options) {
        List<Trial> trials = new ArrayList<>();
        for (int round = 1; round <= options.rounds(); round++) {
            for (Workload workload : options.workloads()) {
                List<Contender> order = new ArrayList<>(options.contenders());
                order.removeIf(contender -> !contender.takesPartIn(workload));
                Collections.rotate(order, 1 - round);
                for (Contender contender : order) {
                    trials.add(new Trial(round, workload, contender));
                }
            }
        }
        return trials;
    }

    /** A name that is fit for a file. */
    String name() {
        return Options.nameOf(workload) + "_" + Options.nameOf(contender) + "_" + round;
    }
}
