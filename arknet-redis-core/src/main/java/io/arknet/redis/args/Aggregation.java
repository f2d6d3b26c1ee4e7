package io.arknet.redis.args;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;

/**
 * How a union or intersection of sorted sets computes a member's score.
 *
 * @param weights a factor for each key's scores, in the order of the keys, or none to leave the scores as they are
 */
public record Aggregation(Operator operator, List<Double> weights) {
    /** What is made of a member's weighted scores. */
    public enum Operator {
        SUM,
        MIN,
        MAX
    }

    public Aggregation {
        requireNonNull(operator, "The operator is null");
        weights = List.copyOf(weights);
    }

    /** Adds the scores up. */
    public static Aggregation sum() {
        return new Aggregation(Operator.SUM, List.of());
    }

    /** Takes the lowest score. */
    public static Aggregation min() {
        return new Aggregation(Operator.MIN, List.of());
    }

    /** Takes the highest score. */
    public static Aggregation max() {
        return new Aggregation(Operator.MAX, List.of());
    }

    /** Multiplies each key's scores by its weight first. Give one for every key. */
    public Aggregation withWeights(double... weights) {
        return new Aggregation(operator, Arrays.stream(weights).boxed().toList());
    }
}
