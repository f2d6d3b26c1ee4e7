package io.arknet.redis.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.arknet.redis.testkit.RedisServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Servers that replace a lost primary by themselves. Its replica may lack its last writes, so the audits excuse the loss
 * of a write, but only of one whose call overlaps a time when that primary was running ahead of its successor
 * and died or froze. A planned failover excuses nothing.
 *
 * <p>Failovers are allowed only while a fault wants one, or a busy machine would cause others and lose writes unseen.
 */
abstract class Replicated implements Deployment {
    /** Something that is over when it returns. */
    interface Blow {
        void strike(SplittableRandom random) throws InterruptedException;
    }

    record Mishap(String name, Blow blow) {}

    /** Audits share it, and keep a fault from taking their server away. */
    private final ReentrantReadWriteLock changes = new ReentrantReadWriteLock();

    private final Map<String, Integer> exposures = new ConcurrentHashMap<>();
    private final Map<String, String> latestExposures = new ConcurrentHashMap<>();
    private final Deck<Mishap> round = new Deck<>();
    private final Deck<Mishap> failoversToCome = new Deck<>();
    private String striking;

    /** The faults that must lose no write. A round has them all. */
    abstract List<Mishap> upsets();

    /** The losses of a primary. These take seconds, so a round has one. */
    abstract List<Mishap> failovers();

    abstract RedisServer primaryOf(String tag);

    /** Waits until all agree on the roles, and the replicas are in sync. */
    abstract void awaitStable();

    abstract void awaitReplication();

    @Override
    public final void strike(SplittableRandom random, Findings findings) throws InterruptedException {
        Mishap next = round.draw(random, () -> {
            List<Mishap> all = new ArrayList<>(upsets());
            all.add(failoversToCome.draw(random, this::failovers));
            return all;
        });
        changes.writeLock().lock();
        try {
            striking = next.name();
            findings.noteFault(striking);
            next.blow().strike(random);
        } finally {
            changes.writeLock().unlock();
        }
    }

    @Override
    public final int faultsPerRound() {
        return upsets().size() + 1;
    }

    @Override
    public final List<String> takeList(String tag, String key) {
        changes.readLock().lock();
        try {
            return Deployment.strings(primaryOf(tag).command("LPOP", key, "1000000"));
        } finally {
            changes.readLock().unlock();
        }
    }

    @Override
    public final boolean isCalm() {
        return !changes.isWriteLocked();
    }

    @Override
    public final int exposure(String tag) {
        return exposures.getOrDefault(tag, 0);
    }

    @Override
    public final String latestExposure(String tag) {
        return latestExposures.get(tag);
    }

    /** Does what makes this primary's latest writes count for nothing, once its replica has all the earlier ones. */
    final void depose(RedisServer primary, Runnable how) {
        awaitStable();
        exposing(striking, tagsOn(primary), () -> {
            awaitReplication();
            how.run();
        });
    }

    final List<String> tagsOn(RedisServer primary) {
        return tags().stream().filter(tag -> primaryOf(tag).equals(primary)).toList();
    }

    final void exposing(String fault, List<String> tags, Runnable risk) {
        tags.forEach(tag -> latestExposures.put(tag, fault));
        tags.forEach(tag -> exposures.merge(tag, 1, Integer::sum));
        risk.run();
        tags.forEach(tag -> exposures.merge(tag, 1, Integer::sum));
    }

    static void stall(RedisServer server, SplittableRandom random) throws InterruptedException {
        server.freeze();
        Thread.sleep(random.nextInt(600));
        server.thaw();
    }

    /**
     * Has the server wake up to its clients' commands and then a {@code CLIENT KILL}, all at once. So they run and lose
     * their replies, which is where a replay would show.
     */
    static void loseReplies(RedisServer server) throws InterruptedException {
        try (Socket killer = new Socket(server.host(), server.port())) {
            killer.setSoTimeout(30_000);
            var replies = new BufferedReader(new InputStreamReader(killer.getInputStream(), UTF_8));
            killer.getOutputStream().write("PING\r\n".getBytes(UTF_8));
            replies.readLine();
            server.freeze();
            Thread.sleep(50);
            killer.getOutputStream().write("CLIENT KILL USER default\r\n".getBytes(UTF_8));
            server.thaw();
            replies.readLine();
        } catch (SocketException killedFirst) {
            server.thaw(); // Sentinels kill the clients of a server whose role they correct.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void killClients(List<RedisServer> servers, SplittableRandom random) throws InterruptedException {
        for (int i = 0; i < 3; i++) {
            servers.forEach(server -> server.command("CLIENT", "KILL", "USER", "default"));
            Thread.sleep(random.nextInt(100));
        }
    }

    static void revive(RedisServer server) {
        server.thaw();
        server.start();
    }

    static <T> T oneOf(List<T> choices, SplittableRandom random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
