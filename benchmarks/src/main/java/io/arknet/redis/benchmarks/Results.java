package io.arknet.redis.benchmarks;

import static java.util.Objects.requireNonNullElse;

import io.arknet.redis.benchmarks.Contender.Role;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** The measurements of a run, and the ratios between them. */
final class Results {
    private final List<Workload> workloads;
    private final Map<Trial, List<Measurement>> measured = new HashMap<>();
    private final List<Trial> notRun = new ArrayList<>();

    /** One of ours beside the fastest peer that ran. */
    record Comparison(Trial trial, Rounds ours, Contender peer, Rounds theirs) {
        String title() {
            return trial.title();
        }

        double ratio() {
            return ours.ratioTo(theirs);
        }
    }

    Results(List<Workload> workloads) {
        this.workloads = workloads;
    }

    void add(Trial trial, Measurement measurement) {
        measured.computeIfAbsent(trial, unused -> new ArrayList<>()).add(measurement);
    }

    void notRun(Trial trial) {
        notRun.add(trial);
    }

    List<Trial> notRun() {
        return notRun;
    }

    List<Workload> workloads() {
        return workloads;
    }

    Optional<Rounds> of(Workload workload, Contender contender) {
        return Optional.ofNullable(measured.get(new Trial(workload, contender))).map(Rounds::new);
    }

    List<Comparison> comparisons() {
        List<Comparison> comparisons = new ArrayList<>();
        for (Workload workload : workloads) {
            bestPeer(workload)
                    .ifPresent(peer -> inRole(workload, Role.OURS)
                            .forEach(contender -> of(workload, contender)
                                    .map(ours -> new Comparison(
                                            new Trial(workload, contender),
                                            ours,
                                            peer,
                                            of(workload, peer).orElseThrow()))
                                    .ifPresent(comparisons::add)));
        }
        return comparisons;
    }

    /** Our figure divided by the peer's. Empty unless all whom the target concerns have run. */
    Optional<Double> reached(Workload workload, Target target) {
        boolean allPeersRan =
                inRole(workload, Role.PEER).allMatch(peer -> of(workload, peer).isPresent());
        Optional<Rounds> theirs = Optional.ofNullable(target.peer())
                .or(() -> allPeersRan ? bestPeer(workload) : Optional.empty())
                .flatMap(peer -> of(requireNonNullElse(target.peersWorkload(), workload), peer));
        ToDoubleFunction<Measurement> figure = target.figure()::of;
        return of(workload, target.ours())
                .flatMap(ours -> theirs.map(peer -> ours.median(figure) / peer.median(figure)));
    }

    /** The first of ours that the workload lists. */
    Optional<Rounds> ours(Workload workload) {
        return inRole(workload, Role.OURS).findFirst().flatMap(contender -> of(workload, contender));
    }

    private Optional<Contender> bestPeer(Workload workload) {
        return inRole(workload, Role.PEER)
                .filter(peer -> of(workload, peer).isPresent())
                .max(Comparator.comparingDouble(
                        peer -> of(workload, peer).orElseThrow().median(Measurement::opsPerSecond)));
    }

    private static Stream<Contender> inRole(Workload workload, Role role) {
        return workload.contenders().stream().filter(contender -> contender.role() == role);
    }
}
