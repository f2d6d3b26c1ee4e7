package io.arknet.redis.internal.sentinel;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Errand;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Refusal;
import io.arknet.redis.internal.connection.Role;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.node.DialerFactory;
import io.arknet.redis.internal.resp.ReplyReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Connects to a replica that is fit to be read from, chosen at random so that many clients spread over them. */
final class ReplicaFinder {
    /** How long a replica that has failed us is left alone. The sentinels may take much longer to notice. */
    private static final long REST = TimeUnit.SECONDS.toNanos(1);

    record Found(Address address, Connection connection, ServerInfo server) {}

    private final Loop loop;
    private final SentinelDialer sentinels;
    private final DialerFactory dialers;
    private final Duration connectTimeout;
    private final Consumer<Found> onFound;
    private final Runnable onFailed;
    private final List<Found> opened = new ArrayList<>();

    /** Those that have failed since they last worked, and when to try them again. */
    private final Map<Address, Long> restsUntil = new HashMap<>();

    private @Nullable Attempt attempt;
    private @Nullable String latestTrouble;

    ReplicaFinder(
            Loop loop,
            SentinelDialer sentinels,
            DialerFactory dialers,
            Duration connectTimeout,
            Consumer<Found> onFound,
            Runnable onFailed) {
        this.loop = loop;
        this.dialers = dialers;
        this.sentinels = sentinels;
        this.connectTimeout = connectTimeout;
        this.onFound = onFound;
        this.onFailed = onFailed;
    }

    boolean isFit(Address replica) {
        return healthOf(replica) == Health.IN_SYNC && loop.now() >= restsUntil.getOrDefault(replica, Long.MIN_VALUE);
    }

    private @Nullable Health healthOf(Address replica) {
        return sentinels.group().replicas().get(replica);
    }

    /** Starts an attempt unless one is under way, and returns whether one is now. */
    boolean search() {
        List<Address> fit = sentinels.group().replicas().keySet().stream()
                .filter(this::isFit)
                .toList();
        if (attempt == null && !fit.isEmpty()) {
            attempt = new Attempt(fit.get(ThreadLocalRandom.current().nextInt(fit.size())));
            attempt.start();
        }
        return attempt != null;
    }

    /** Lets go of the replicas that the sentinels have given up, which may be frozen. */
    void dropTheDead() {
        if (attempt != null && healthOf(attempt.address) != Health.IN_SYNC) {
            attempt = null;
        }
        restsUntil.keySet().retainAll(sentinels.group().replicas().keySet());
        opened.removeIf(found -> !found.connection().isOpen());
        for (Found found : opened) {
            if (healthOf(found.address()) == Health.DOWN) {
                String reason = "the sentinels say that the replica " + found.address() + " is down";
                found.connection().close(new Failure(ErrorCode.DISCONNECTED, reason));
            }
        }
    }

    /** Forgets the attempt under way, whose outcome an error may have lost. */
    void recover() {
        attempt = null;
    }

    /** @param trouble a sentence */
    void passOver(Address replica, String trouble) {
        latestTrouble = "The replica " + replica + " cannot be read from. " + trouble;
        if (restsUntil.put(replica, loop.now() + REST) == null) {
            Log.warn(Log.CLIENT, latestTrouble, null);
        }
    }

    /** Why there is nothing to find, as part of a sentence. */
    String whyNone() {
        String refusal = sentinels.group().replicasRefusal();
        Map<Address, Health> listed = sentinels.group().replicas();
        if (listed.isEmpty()) {
            return refusal == null ? "the sentinels list none" : refusal;
        }
        return listed.containsValue(Health.IN_SYNC) && latestTrouble != null
                ? latestTrouble
                : "the sentinels see none that is up and linked to the primary";
    }

    private final class Attempt implements Dialer.Outcome {
        private final Address address;
        private final long deadline = Deadlines.after(loop.now(), connectTimeout);

        Attempt(Address address) {
            this.address = address;
        }

        void start() {
            try {
                dialers.to(address).dial(loop.now(), this);
            } catch (IllegalArgumentException e) {
                fail("That is not an address.");
            }
        }

        @Override
        public void onReady(Connection connection, ServerInfo server) {
            Found found = new Found(address, connection, server);
            opened.add(found);
            // One that has restarted as a primary may be empty.
            RoleCheck.run(loop, connection, server, deadline, role -> {
                if (role == Role.REPLICA) {
                    askIfServing(found);
                } else {
                    conclude(found, "It did not confirm that it is one.");
                }
            });
        }

        /** The handshake succeeds even on a server that is loading, or that serves nothing without its primary. */
        @SuppressWarnings("FutureReturnValueIgnored") // The callback takes every outcome.
        private void askIfServing(Found found) {
            var ping = new Errand("PING") {
                @Nullable
                String trouble = "It did not answer PING.";

                @Override
                protected void accept(int index, ReplyReader reply) {
                    Refusal refusal = Refusal.in(reply);
                    trouble = refusal == null ? null : "It answers " + refusal + ".";
                }
            };
            ping.whenComplete((done, failure) -> loop.execute(() -> conclude(found, ping.trouble)));
            ping.sendOn(found.connection(), deadline);
        }

        private void conclude(Found found, @Nullable String trouble) {
            if (attempt == this && trouble == null && found.connection().isOpen()) {
                attempt = null;
                restsUntil.remove(address);
                onFound.accept(found);
            } else {
                found.connection().close(Failure.CANCELLED);
                fail(trouble == null ? "It closed the connection." : trouble);
            }
        }

        @Override
        public void onFailed(RedisException failure) {
            fail(String.valueOf(failure.getMessage()));
        }

        private void fail(String trouble) {
            if (attempt == this) {
                attempt = null;
                passOver(address, trouble);
                onFailed.run();
            }
        }
    }
}
