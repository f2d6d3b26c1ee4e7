package io.arknet.redis;

import org.jspecify.annotations.Nullable;

/** An option has a bad value, or names a file that does not load. The message is the option's name and the problem. */
public final class InvalidOptionException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    private final String option;
    private final String problem;

    public InvalidOptionException(String option, String problem, @Nullable Throwable cause) {
        super(option + " " + problem, cause);
        this.option = option;
        this.problem = problem;
    }

    /** The name as typed in YAML, below the options that were being built: {@code response_limits.max_depth}. */
    public String option() {
        return option;
    }

    /** What follows the name in a sentence, such as "must be positive, but is 0". It quotes no secret. */
    public String problem() {
        return problem;
    }

    /** The same problem, for an option that is nested in a group such as {@code sentinel}. */
    public InvalidOptionException within(String group) {
        return new InvalidOptionException(group + "." + option, problem, getCause());
    }
}
