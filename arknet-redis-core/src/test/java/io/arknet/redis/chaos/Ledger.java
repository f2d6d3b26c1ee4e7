package io.arknet.redis.chaos;

/**
 * One caller's writes. Each appends a new number to the caller's list on the server, so the list shows which ran, how
 * often and in what order. An audit empties it and compares it with what the caller was told.
 */
final class Ledger {
    static final String PREFIX = "ledger:";

    /** How many writes are remembered. One that runs later still is reported. */
    static final int WINDOW = 1 << 17;

    enum Told {
        RAN_IN_ORDER,
        RAN,
        NOT_RUN,
        UNSURE
    }

    private final String tag;
    private final String key;
    private final Deployment servers;
    private final Findings findings;
    private final Told[] told = new Told[WINDOW];
    private final boolean[] ran = new boolean[WINDOW];
    private final int[] exposure = new int[WINDOW];
    private final String[] excuses = new String[WINDOW];
    private long next;
    private long audited;
    private long latestInOrder = -1;

    Ledger(String owner, String tag, Deployment servers, Findings findings) {
        this.tag = tag;
        this.key = PREFIX + tag + owner;
        this.servers = servers;
        this.findings = findings;
    }

    String tag() {
        return tag;
    }

    String key() {
        return key;
    }

    long newWrite() {
        told[slot(next)] = null;
        ran[slot(next)] = false;
        exposure[slot(next)] = servers.exposure(tag);
        return next++;
    }

    void record(long write, Told outcome) {
        told[slot(write)] = outcome;
        excuses[slot(write)] = servers.mayLose(tag, exposure[slot(write)]) ? servers.latestExposure(tag) : null;
    }

    long unaudited() {
        return next - audited;
    }

    /** Call it when every write has its outcome. */
    void audit() {
        servers.takeList(tag, key).forEach(entry -> checkRun(Long.parseLong(entry)));
        for (; audited < next; audited++) {
            Told outcome = told[slot(audited)];
            if (outcome == null) {
                violation(audited, "has no outcome");
            } else if (!ran[slot(audited)] && (outcome == Told.RAN || outcome == Told.RAN_IN_ORDER)) {
                if (excuses[slot(audited)] != null) {
                    findings.lost.merge(excuses[slot(audited)], 1L, Long::sum);
                } else {
                    violation(audited, "was acknowledged and did not run");
                }
            }
        }
    }

    private void checkRun(long write) {
        if (write >= next || write < next - WINDOW) {
            violation(write, "ran, and is not among the latest " + WINDOW);
        } else if (ran[slot(write)]) {
            violation(write, "ran twice");
        } else if (told[slot(write)] == Told.NOT_RUN) {
            violation(write, "was reported as not run, and ran");
        } else if (told[slot(write)] == Told.RAN_IN_ORDER) {
            if (write < latestInOrder) {
                violation(write, "ran after write " + latestInOrder);
            }
            latestInOrder = write;
        }
        ran[slot(write)] = true;
    }

    private void violation(long write, String what) {
        findings.violation("write " + write + " of " + key + " " + what);
    }

    private static int slot(long write) {
        return (int) (write % WINDOW);
    }
}
