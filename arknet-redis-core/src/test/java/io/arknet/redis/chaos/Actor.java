package io.arknet.redis.chaos;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.arknet.redis.CommandRunner;
import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisPool;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A thread that plays one part over and over, and audits its ledger as it goes. */
final class Actor {
    private static final int WRITES_PER_AUDIT = 2000;

    private final Thread thread;
    private final SplittableRandom random;
    private final Findings findings;
    private final Servers servers;
    private final Ledger ledger;
    private final Calls calls;
    private volatile boolean stopped;

    Actor(String name, SplittableRandom random, Findings findings, Servers servers, Consumer<Actor> part) {
        this.random = random;
        this.findings = findings;
        this.servers = servers;
        ledger = new Ledger(name, findings);
        calls = new Calls(name, random, findings, ledger);
        thread = new Thread(() -> repeat(part), name);
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((dead, thrown) -> report("died of " + thrown, thrown.getStackTrace()));
        thread.start();
    }

    private void repeat(Consumer<Actor> part) {
        while (!stopped) {
            part.accept(this);
            Thread.interrupted();
            if (ledger.unaudited() >= WRITES_PER_AUDIT) {
                audit();
            }
        }
    }

    /** Anything at all, on a client that others share. */
    void mingle(RedisClient client, RedisPool pool) {
        int choice = random.nextInt(100);
        if (choice < 5) {
            calls.pop(client, client);
        } else if (choice < 15) {
            borrow(pool, client);
        } else {
            call(client);
        }
    }

    /** Blocking calls back to back, which need no connection but the shared one. */
    void callAlone(RedisClient client) {
        if (random.nextInt(100) == 0) {
            calls.blockingBatch(client);
        } else {
            calls.blocking(client);
        }
    }

    /** Now and then gets in the way of the one who has the client to itself. */
    void visit(RedisClient client, Actor host) {
        rest(random.nextInt(40));
        if (random.nextInt(4) == 0) {
            host.interrupt();
        } else {
            call(client);
        }
    }

    void rest(int millis) {
        LockSupport.parkNanos(ofMillis(millis).toNanos());
    }

    void interruptOneOf(List<Actor> others) {
        rest(random.nextInt(20));
        others.get(random.nextInt(others.size())).interrupt();
    }

    private void interrupt() {
        thread.interrupt();
    }

    private void call(CommandRunner runner) {
        switch (random.nextInt(10)) {
            case 0, 1, 2 -> calls.blocking(runner);
            case 3, 4, 5 -> calls.blockingBatch(runner);
            case 6 -> calls.badCodec(runner);
            case 7 -> calls.burst(runner, () -> calls.blocking(runner));
            default -> calls.burst(runner, () -> {});
        }
    }

    private void borrow(RedisPool pool, RedisClient producer) {
        Lease lease = acquire(pool);
        if (lease == null) {
            return;
        }
        try (lease) {
            call(lease);
            switch (random.nextInt(10)) {
                case 0 -> calls.pop(lease, producer);
                case 1 -> calls.burst(lease, lease::release);
                case 2 -> calls.burst(lease, lease::discard);
                // If the reset let either through, the next borrower's writes would go astray.
                case 3 -> leaveBehind(lease, "SELECT", "1");
                case 4 -> leaveBehind(lease, "MULTI");
                default -> call(lease);
            }
        }
    }

    private Lease acquire(RedisPool pool) {
        if (random.nextInt(5) == 0) {
            CompletableFuture<Lease> wanted = pool.acquireAsync();
            LockSupport.parkNanos(random.nextInt(200_000));
            wanted.cancel(false);
            return wanted.exceptionally(failure -> null).join();
        }
        try {
            return pool.acquire();
        } catch (RedisException none) {
            return null;
        }
    }

    private static void leaveBehind(Lease lease, String... state) {
        var unused = lease.callAsync(state);
    }

    void stop() {
        stopped = true;
    }

    void awaitEnd() throws InterruptedException {
        thread.join(ofSeconds(40).toMillis());
        if (thread.isAlive()) {
            report("is stuck", thread.getStackTrace());
        }
    }

    void audit() {
        ledger.audit(servers);
    }

    private void report(String what, StackTraceElement[] where) {
        findings.violation(thread.getName() + " " + what + " at "
                + Stream.of(where).limit(8).toList());
    }
}
