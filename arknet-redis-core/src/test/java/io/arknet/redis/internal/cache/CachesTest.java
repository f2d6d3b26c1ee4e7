package io.arknet.redis.internal.cache;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.CacheOptions;
import io.arknet.redis.ClientOptions;
import io.arknet.redis.Command;
import io.arknet.redis.Commands;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.call.CommandExecutor;
import io.arknet.redis.internal.call.ConnectionMode;
import io.arknet.redis.internal.call.Telemetry;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.connection.ScriptedConnection;
import io.arknet.redis.support.ManualLoop;
import io.arknet.redis.support.Replies;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A local cache with no socket, where the test is the clock and the server. */
class CachesTest {
    private static final long NO_EXPIRY = -1;

    private final ManualLoop loop = new ManualLoop();
    private final ScriptedConnection server = new ScriptedConnection(loop);
    private final Caches caches = new Caches(loop, () -> false);
    /** Writes that wait in the client, as they do during a failover, while {@link #holdsWrites} is set. */
    private final List<Request<?>> held = new ArrayList<>();

    private boolean holdsWrites;
    private final RequestSink connection = request -> {
        if (holdsWrites && request.command(0).name().equals("SET")) {
            held.add(request);
        } else {
            server.offer(request);
        }
    };
    private final CommandExecutor client = new CommandExecutor(
            request -> caches.submit(request, connection),
            loop,
            ClientOptions.defaults(),
            "node:1",
            () -> ConnectionMode.SERVER,
            new Telemetry());
    private final CommandExecutor cached = client.withSink(
            caches.get(CacheOptions.defaults().withMaxAge(ofSeconds(60)), client, connection, key -> server));

    @BeforeEach
    void leaveTimeZero() {
        loop.advance(ofSeconds(1));
    }

    private CompletableFuture<String> get(String key) {
        loop.advance(ofMillis(1));
        return cached.submit(Commands.utf8().get(key));
    }

    private CompletableFuture<Reply> send(String... command) {
        loop.advance(ofMillis(1));
        return client.submit(Command.of(command));
    }

    private void answer(String command, String reply) {
        assertThat(server.unanswered()).startsWith(command);
        server.answer(reply);
    }

    private void answerFetch(String key, String value, long millisToLive) {
        answer("CLIENT TRACKING ON OPTIN", "+OK");
        answer("CLIENT CACHING YES", "+OK");
        answer("GET " + key, bulk(value));
        answer("PTTL " + key, ":" + millisToLive);
    }

    private static String bulk(String text) {
        return "$" + text.length() + "\r\n" + text;
    }

    private void fill(String key, String value) {
        CompletableFuture<String> read = get(key);
        answerFetch(key, value, NO_EXPIRY);
        assertThat(read).isCompletedWithValue(value);
    }

    private void invalidate(String key) {
        caches.onPush(Replies.reader("*2\r\n+invalidate\r\n*1\r\n" + bulk(key) + "\r\n"));
    }

    @Test
    void readsShareOneFetchAndThenHitUntilTheServerReportsAChange() {
        var reads = List.of(get("k"), get("k"));
        answerFetch("k", "1", NO_EXPIRY);

        assertThat(reads).allSatisfy(read -> assertThat(read).isCompletedWithValue("1"));
        assertThat(get("k")).isCompletedWithValue("1");
        assertThat(server.unanswered()).isEmpty();
        invalidate("k");
        fill("k", "2");
    }

    @Test
    void aReplyThatWasOnItsWayWhenTheKeyChangedAnswersOnlyTheEarlierReads() {
        var early = get("k");
        invalidate("k");
        var late = get("k");

        answerFetch("k", "old", NO_EXPIRY);
        var later = get("k");
        answerFetch("k", "new", NO_EXPIRY);

        assertThat(List.of(early.join(), late.join(), later.join())).containsExactly("old", "new", "new");
        assertThat(get("k")).isCompletedWithValue("new");
    }

    @Test
    void aWriteKeepsAnEarlierFetchFromFillingTheCache() {
        var early = get("k");
        var write = send("SET", "k", "new");

        answerFetch("k", "old", NO_EXPIRY);
        answer("SET k new", "+OK");

        assertThat(early).isCompletedWithValue("old");
        assertThat(write).isCompleted();
        fill("k", "new");
    }

    @Test
    void aThreadDoesNotUseWhatAnotherHasFetchedPastItsOpenWrite() {
        CompletableFuture.runAsync(() -> fill("older", "1")).join();
        holdsWrites = true;
        var write = send("SET", "k", "new");
        CompletableFuture.runAsync(() -> List.of("k", "newer").forEach(key -> fill(key, "old")))
                .join();

        server.offer(held.remove(0));
        var own = get("k");
        assertThat(get("older")).isCompletedWithValue("1");
        answer("SET k new", "+OK");
        answer("GET k", bulk("new"));

        assertThat(write).isCompleted();
        assertThat(own).isCompletedWithValue("new");
        assertThat(get("newer")).isCompletedWithValue("old");
    }

    @Test
    void aThreadThatAlwaysHasAWriteOpenHitsOnceTheWritesFromBeforeTheEntryHaveEnded() {
        var open = send("SET", "other", "0");
        List<CompletableFuture<String>> others = new ArrayList<>();
        CompletableFuture.runAsync(() -> others.add(get("k"))).join();
        for (int i = 1; i <= 100; i++) {
            var next = send("SET", "other", "" + i);
            answer("SET other " + (i - 1), "+OK");
            if (!others.get(0).isDone()) {
                answerFetch("k", "1", NO_EXPIRY);
            }
            assertThat(open).isCompleted();
            assertThat(get("k")).isCompletedWithValue("1");
            open = next;
        }
    }

    @Test
    void anEntryEndsWithItsKeysTimeToLiveCountedFromTheRequest() {
        var read = get("k");
        loop.advance(ofMillis(200));
        answerFetch("k", "1", 500);
        assertThat(read).isCompleted();

        loop.advance(ofMillis(290));
        assertThat(get("k")).isCompletedWithValue("1");
        loop.advance(ofMillis(10));
        assertThat(get("k")).isNotDone();
    }

    @Test
    void answeredProbesKeepEntriesAliveAndTwoSecondsOfSilenceDoNot() {
        fill("k", "1");
        for (int i = 0; i < 8; i++) {
            loop.advance(ofMillis(750));
            answer("INFO commandstats", "+nothing");
        }

        loop.advance(ofMillis(1990));
        assertThat(get("k")).isCompletedWithValue("1");
        loop.advance(ofMillis(20));
        assertThat(get("k")).isNotDone();
    }

    @Test
    void aSwapOfDatabasesVoidsEveryEntry() {
        fill("k", "1");

        loop.advance(ofMillis(750));
        answer("INFO commandstats", "+cmdstat_swapdb:calls=1");

        fill("k", "2");
    }

    @Test
    void aSuspectConnectionVoidsEntriesAndTheFetchesUnderWay() {
        fill("a", "1");
        var underWay = get("b");

        caches.onSharedConnectionSuspect();
        answerFetch("b", "1", NO_EXPIRY);

        assertThat(underWay).isCompletedWithValue("1");
        fill("a", "2");
        fill("b", "2");
    }

    @Test
    void afterAScriptNothingIsServedUntilItsNoticesAreIn() {
        List.of("changed", "kept", "early").forEach(key -> fill(key, "1"));
        var script = send("EVAL", "source", "1", "named");

        answer("EVAL source 1 named", "+OK");
        assertThat(script).isCompleted();
        assertThat(get("early")).isNotDone();
        invalidate("changed");
        answer("EXISTS named", ":1");

        assertThat(get("kept")).isCompletedWithValue("1");
        assertThat(get("changed")).isNotDone();
    }
}
