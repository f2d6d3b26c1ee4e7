package io.arknet.redis.chaos;

/**
 * One caller's writes. Each appends a new number to the caller's list on the server, so the list shows which ran, how
 * often and in what order. An audit empties it and compares it with what the caller was told.
 */
final class Ledger {
    static final String PREFIX = "ledger:";

    /** How many writes are remembered. One that runs later still is reported. */
    private static final int WINDOW = 1 << 18;

    enum Told {
        RAN_IN_ORDER,
        RAN,
        NOT_RUN,
        UNSURE
    }

    private final String key;
    private final Findings findings;
    private final Told[] told = new Told[WINDOW];
    private final boolean[] ran = new boolean[WINDOW];
    private long next;
    private long audited;
    private long latestInOrder = -1;

    Ledger(String owner, Findings findings) {
        this.key = PREFIX + owner;
        this.findings = findings;
    }

    String key() {
        return key;
    }

    long newWrite() {
        told[slot(next)] = null;
        ran[slot(next)] = false;
        return next++;
    }

    void record(long write, Told outcome) {
        told[slot(write)] = outcome;
    }

    long unaudited() {
        return next - audited;
    }

    /** Call it when every write has its outcome. */
    void audit(Servers servers) {
        servers.takeList(key).forEach(entry -> checkRun(Long.parseLong(entry)));
        for (; audited < next; audited++) {
            Told outcome = told[slot(audited)];
            if (outcome == null) {
                violation(audited, "has no outcome");
            } else if (!ran[slot(audited)] && (outcome == Told.RAN || outcome == Told.RAN_IN_ORDER)) {
                violation(audited, "was acknowledged and did not run");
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
