package io.arknet.redis.chaos;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.arknet.redis.CachedClient;
import io.arknet.redis.CommandRunner;
import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisPool;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A thread that plays one part over and over, and audits its ledgers as it goes. */
final class Actor {
    private static final int WRITES_PER_AUDIT = 2000;

    private final Thread thread;
    private final SplittableRandom random;
    private final Findings findings;
    private final Deployment servers;
    private final List<Ledger> ledgers;
    private final Registers registers;
    private final Calls calls;

    /** For each ledger, calls that keep to its slot, as those on a lease must. */
    private final Map<Ledger, Calls> confined = new HashMap<>();

    private volatile boolean stopped;

    Actor(String name, SplittableRandom random, Findings findings, Deployment servers, Consumer<Actor> part) {
        this.random = random;
        this.findings = findings;
        this.servers = servers;
        ledgers = servers.tags().stream()
                .map(tag -> new Ledger(name, tag, servers, findings))
                .toList();
        registers = new Registers(name, servers, findings);
        calls = new Calls(name, random, findings, ledgers);
        ledgers.forEach(one -> confined.put(one, new Calls(name + one.tag(), random, findings, List.of(one))));
        thread = new Thread(() -> repeat(part), name);
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((dead, thrown) -> report("died of " + thrown, thrown.getStackTrace()));
        thread.start();
    }

    private void repeat(Consumer<Actor> part) {
        while (!stopped) {
            part.accept(this);
            Thread.interrupted();
            // An audit would wait for the fault, which would then have no callers to strike.
            long due = servers.isCalm() ? WRITES_PER_AUDIT : Ledger.WINDOW / 2;
            ledgers.stream().filter(ledger -> ledger.unaudited() >= due).forEach(Ledger::audit);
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
            call(calls, client);
        }
    }

    /** Commands with keys in every slot. */
    void setAndGet(RedisClient writer, RedisClient reader) {
        registers.setAll(writer);
        registers.getAll(reader);
        rest(1);
    }

    void changeWhatIsCached(RedisClient writer, CachedClient cache) {
        registers.setAll(writer);
        registers.awaitCacheAgrees(writer, cache);
        rest(random.nextInt(50));
    }

    /** Blocking calls back to back, which go on direct sockets. */
    void callAlone(RedisClient client) {
        if (random.nextInt(100) == 0) {
            calls.read(client);
        } else if (random.nextInt(100) == 0) {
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
            call(calls, client);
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

    private void call(Calls calls, CommandRunner runner) {
        switch (random.nextInt(10)) {
            case 0, 1, 2 -> calls.blocking(runner);
            case 3, 4, 5 -> calls.blockingBatch(runner);
            case 6 -> calls.badCodec(runner);
            case 7 -> calls.burst(runner, () -> calls.blocking(runner));
            default -> calls.burst(runner, () -> {});
        }
    }

    private void borrow(RedisPool pool, RedisClient producer) {
        Ledger ledger = ledgers.get(random.nextInt(ledgers.size()));
        Calls calls = confined.get(ledger);
        Lease lease = acquire(pool, ledger.key());
        if (lease == null) {
            return;
        }
        try (lease) {
            findings.kinds.add("lease");
            call(calls, lease);
            switch (random.nextInt(10)) {
                case 0 -> calls.pop(lease, producer);
                case 1 -> calls.burst(lease, lease::release);
                case 2 -> calls.burst(lease, lease::discard);
                // If the reset let either through, the next borrower's writes would go astray.
                case 3 -> leaveBehind(lease, "SELECT", "1");
                case 4 -> leaveBehind(lease, "MULTI");
                default -> call(calls, lease);
            }
        }
    }

    private Lease acquire(RedisPool pool, String key) {
        if (random.nextInt(5) == 0) {
            CompletableFuture<Lease> wanted = pool.acquireAsync(key);
            LockSupport.parkNanos(random.nextInt(200_000));
            wanted.cancel(false);
            return wanted.exceptionally(failure -> null).join();
        }
        try {
            return pool.acquire(key);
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
        ledgers.forEach(Ledger::audit);
    }

    private void report(String what, StackTraceElement[] where) {
        findings.violation(thread.getName() + " " + what + " at "
                + Stream.of(where).limit(8).toList());
    }
}
