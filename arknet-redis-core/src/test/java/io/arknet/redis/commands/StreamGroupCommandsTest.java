package io.arknet.redis.commands;

import static io.arknet.redis.args.StreamOffset.after;
import static io.arknet.redis.args.StreamOffset.beginning;
import static io.arknet.redis.args.StreamOffset.newEntries;
import static io.arknet.redis.args.XClaimOptions.defaults;
import static io.arknet.redis.commands.Blocked.BRIEFLY;
import static io.arknet.redis.commands.Blocked.FOR_EVER;
import static io.arknet.redis.commands.Blocked.woken;
import static io.arknet.redis.commands.StreamFixture.entries;
import static io.arknet.redis.commands.StreamFixture.fill;
import static io.arknet.redis.commands.StreamFixture.id;
import static io.arknet.redis.commands.StreamFixture.numbered;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import io.arknet.redis.Codec;
import io.arknet.redis.Decoded;
import io.arknet.redis.args.DeletionPolicy;
import io.arknet.redis.args.Range;
import io.arknet.redis.args.StreamOffset;
import io.arknet.redis.args.XClaimOptions;
import io.arknet.redis.args.XReadOptions;
import io.arknet.redis.result.AutoClaimed;
import io.arknet.redis.result.DeliveredEntry;
import io.arknet.redis.result.EntryDeletion;
import io.arknet.redis.result.PendingEntry;
import io.arknet.redis.result.PendingSummary;
import io.arknet.redis.result.StreamConsumerInfo;
import io.arknet.redis.result.StreamDetails;
import io.arknet.redis.result.StreamDetails.Delivery;
import io.arknet.redis.result.StreamEntry;
import io.arknet.redis.result.StreamGroupInfo;
import io.arknet.redis.result.StreamId;
import io.arknet.redis.result.Undecodable;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StreamGroupCommandsTest extends TypedCommandTest {
    private static final Duration HOUR = Duration.ofHours(1);

    @BeforeEach
    void createGroup() {
        fill(redis, "s", 4);
        redis.xgroupCreate(beginning("s"), "g");
    }

    private List<StreamEntry<String, String>> take(String consumer, int count) {
        return redis.xreadgroup("g", consumer, XReadOptions.count(count), newEntries("s"));
    }

    private List<PendingEntry> pending() {
        return redis.xpending("s", "g", Range.all(), 10);
    }

    private void leaveIdleForAnHour(String consumer, StreamId... ids) {
        assertThat(redis.xclaimJustId("s", "g", consumer, ZERO, defaults().withIdle(HOUR), List.of(ids)))
                .containsExactly(ids);
    }

    @Test
    void consumersShareEntriesAndAcknowledgeThem() {
        assertThat(take("one", 1)).isEqualTo(entries("s", 1));
        assertThat(redis.xreadgroup("g", NON_ASCII, newEntries("s"))).isEqualTo(entries("s", 2, 3, 4));
        assertThat(take("one", 1)).isEmpty();
        assertThat(redis.xpending("s", "g"))
                .isEqualTo(new PendingSummary(4, id(1), id(4), Map.of("one", 1L, NON_ASCII, 3L)));

        assertThat(redis.xack("s", "g", id(1), id(3), id(99))).isEqualTo(2);
        assertThat(redis.xreadgroup("g", NON_ASCII, beginning("s"))).isEqualTo(entries("s", 2, 4));
        assertThat(redis.xreadgroup("g", "one", beginning("s"))).isEmpty();
        assertThat(redis.xack("s", "g", List.of(id(2), id(4)))).isEqualTo(2);
        assertThat(redis.xpending("s", "g")).isEqualTo(new PendingSummary(0, null, null, Map.of()));
    }

    @Test
    void noAckLeavesNothingPending() {
        fill(redis, "{s}t", 1);
        redis.xgroupCreate(beginning("{s}t"), "g");

        assertThat(redis.xreadgroup(
                        "g", "one", XReadOptions.count(1).withNoAck(), List.of(newEntries("s"), newEntries("{s}t"))))
                .containsExactly(numbered("s", 1), numbered("{s}t", 1));
        assertThat(pending()).isEmpty();
    }

    @Test
    void deletedPendingEntriesComeBackWithoutFields() {
        take("one", 2);
        redis.xdel("s", id(1));

        assertThat(redis.xreadgroup("g", "one", beginning("s")))
                .extracting(StreamEntry::id, StreamEntry::isDeleted)
                .containsExactly(tuple(id(1), true), tuple(id(2), false));
        assertThat(redis.xclaim("s", "g", "two", ZERO, id(1), id(2))).isEqualTo(entries("s", 2));
        assertThat(pending())
                .extracting(PendingEntry::id)
                .isEqualTo(version().isAtLeast("Redis 7.0") ? List.of(id(2)) : List.of(id(1), id(2)));
    }

    @Test
    void blockingReadWaitsForAnEntry() throws Exception {
        redis.xgroupCreate(newEntries("t"), "g", true);
        assertThat(redis.xreadgroup("g", "one", XReadOptions.all().withBlock(BRIEFLY), newEntries("t")))
                .isEmpty();

        var read = client.async().xreadgroup("g", "one", XReadOptions.all().withBlock(FOR_EVER), newEntries("t"));

        assertThat(woken(servers(), read, () -> fill(redis, "t", 1))).isEqualTo(entries("t", 1));
    }

    @Test
    void groupsArePlacedMovedAndDestroyed() {
        redis.xgroupCreate(newEntries("s"), "late", false, 4);
        redis.xgroupSetid(after("s", id(2)), "g");
        assertThat(redis.xinfoGroups("s"))
                .containsExactly(
                        new StreamGroupInfo("g", 0, 0, id(2), null, null),
                        new StreamGroupInfo("late", 0, 0, id(4), 4L, 0L));

        redis.xgroupSetid(after("s", id(1)), "g", 1);
        assertThat(take("one", 2)).isEqualTo(entries("s", 2, 3));
        assertThat(redis.xgroupDestroy("s", "late")).isTrue();
        assertThat(redis.xgroupDestroy("s", "late")).isFalse();
        assertThat(redis.xinfoGroups("s")).containsExactly(new StreamGroupInfo("g", 1, 2, id(3), 3L, 1L));
    }

    @Test
    void missingAndExistingGroupsAreErrors() {
        assertThatThrownBy(() -> redis.xgroupCreate(beginning("s"), "g")).hasMessageContaining("BUSYGROUP");
        assertThatThrownBy(() -> redis.xgroupCreate(beginning("missing"), "g")).hasMessageContaining("key to exist");
        assertThatThrownBy(() -> redis.xreadgroup("g", "one", newEntries("missing")))
                .hasMessageContaining("NOGROUP");
        assertThatThrownBy(() -> redis.xpending("s", "missing")).hasMessageContaining("NOGROUP");
        assertThat(redis.xack("missing", "g", id(1))).isZero();
    }

    @Test
    void consumersAreCreatedDescribedAndDeleted() {
        assertThat(redis.xinfoConsumers("s", "g")).isEmpty();
        assertThat(redis.xgroupCreateconsumer("s", "g", "lazy")).isTrue();
        assertThat(redis.xgroupCreateconsumer("s", "g", "lazy")).isFalse();
        take("busy", 3);

        List<StreamConsumerInfo> consumers = redis.xinfoConsumers("s", "g");
        assertThat(consumers)
                .extracting(StreamConsumerInfo::name, StreamConsumerInfo::pending, c -> c.inactive() != null)
                .containsExactly(tuple("busy", 3L, version().isAtLeast("Redis 7.2")), tuple("lazy", 0L, false));
        assertThat(consumers.get(0).idle()).isBetween(ZERO, HOUR);
        assertThat(redis.xgroupDelconsumer("s", "g", "busy")).isEqualTo(3);
        assertThat(pending()).isEmpty();
    }

    @Test
    void pendingEntriesAreFilteredByRangeConsumerAndIdleTime() {
        take("one", 2);
        take("two", 2);
        leaveIdleForAnHour("one", id(2));
        leaveIdleForAnHour("two", id(4));

        assertThat(redis.xpending("s", "g", Range.greaterThan(id(1)), 2))
                .extracting(
                        PendingEntry::id,
                        PendingEntry::consumer,
                        PendingEntry::deliveryCount,
                        p -> p.idle().toHours())
                .containsExactly(tuple(id(2), "one", 1L, 1L), tuple(id(3), "two", 1L, 0L));
        assertThat(redis.xpending("s", "g", "two", Range.all(), 9))
                .extracting(PendingEntry::id)
                .containsExactly(id(3), id(4));
        assertThat(redis.xpending("s", "g", HOUR, Range.all(), 9))
                .extracting(PendingEntry::id)
                .containsExactly(id(2), id(4));
        assertThat(redis.xpending("s", "g", "two", HOUR, Range.all(), 9))
                .extracting(PendingEntry::id)
                .containsExactly(id(4));
    }

    @Test
    void onlyIdleEntriesAreClaimed() {
        take("one", 3);
        leaveIdleForAnHour("one", id(1), id(2));

        assertThat(redis.xclaim("s", "g", "two", HOUR, id(1), id(3))).isEqualTo(entries("s", 1));
        assertThat(redis.xclaimJustId("s", "g", "two", HOUR, id(2), id(3))).containsExactly(id(2));
        assertThat(pending())
                .extracting(PendingEntry::consumer, PendingEntry::deliveryCount)
                .containsExactly(tuple("two", 2L), tuple("two", 1L), tuple("one", 1L));
    }

    @Test
    void claimOptionsSetWhatIsRecorded() {
        Instant then = Instant.parse("2020-01-02T03:04:05.678Z");
        XClaimOptions options =
                defaults().withDeliveredAt(then).withDeliveryCount(7).withLastDeliveredId(id(3));

        assertThat(redis.xclaim("s", "g", "one", ZERO, options, List.of(id(2)))).isEmpty();
        assertThat(redis.xclaim("s", "g", "one", ZERO, options.withForce(), List.of(id(2))))
                .isEqualTo(entries("s", 2));

        assertThat(redis.xinfoStreamFull("s", 0).groups().get(0).pending())
                .containsExactly(new Delivery(id(2), "one", then, 7));
        assertThat(take("one", 9)).isEqualTo(entries("s", 4));
        assertThatIllegalArgumentException().isThrownBy(() -> options.withIdle(HOUR));
    }

    @Test
    void autoClaimWalksThePendingEntriesAndReportsDeletedOnes() {
        take("one", 4);
        leaveIdleForAnHour("one", id(1), id(2), id(4));
        redis.xdel("s", id(2));

        var first = redis.xautoclaim("s", "g", "two", HOUR, StreamId.ZERO, 1);
        var second = redis.xautoclaimJustId("s", "g", "two", HOUR, first.next(), 9);

        assertThat(first).isEqualTo(new AutoClaimed<>(id(2), entries("s", 1), List.of()));
        assertThat(first.isLast()).isFalse();
        assertThat(second).isEqualTo(new AutoClaimed<>(StreamId.ZERO, List.of(id(4)), List.of(id(2))));
        assertThat(second.isLast()).isTrue();
        assertThat(pending()).extracting(PendingEntry::consumer).containsExactly("two", "one", "two");
    }

    @Test
    void fullInfoListsGroupsConsumersAndDeliveriesUpToTheCount() {
        take("one", 3);

        StreamDetails<String, String> details = redis.xinfoStreamFull("s", 2);

        assertThat(details.stats()).isEqualTo(redis.xinfoStream("s").stats());
        assertThat(details.entries()).isEqualTo(entries("s", 1, 2));
        assertThat(details.groups()).singleElement().satisfies(group -> {
            boolean counts = version().isAtLeast("Redis 7.0");
            assertThat(group.info())
                    .isEqualTo(new StreamGroupInfo("g", 1, 3, id(3), counts ? 3L : null, counts ? 1L : null));
            assertThat(group.pending()).extracting(Delivery::id).containsExactly(id(1), id(2));
            StreamDetails.Consumer consumer = group.consumers().get(0);
            assertThat(consumer.pendingCount()).isEqualTo(3);
            assertThat(consumer.pending()).isEqualTo(group.pending());
            assertThat(consumer.seenAt()).isCloseTo(Instant.now(), within(5, ChronoUnit.MINUTES));
            assertThat(consumer.activeAt()).isEqualTo(version().isAtLeast("Redis 7.2") ? consumer.seenAt() : null);
        });
    }

    @Test
    void anyBytesSurvive() {
        StreamId id = binary.xadd(BINARY, BINARY, BINARY);
        binary.xgroupCreate(beginning(BINARY), NON_ASCII);

        assertThat(binary.xreadgroup(NON_ASCII, "one", newEntries(BINARY))
                        .get(0)
                        .key())
                .isEqualTo(BINARY);
        assertThat(binary.xclaim(BINARY, NON_ASCII, "two", ZERO, id)
                        .get(0)
                        .fields()
                        .values())
                .containsExactly(BINARY);
    }

    @Test
    void xackdelDeletesOnceEveryGroupHasAcknowledged() {
        fill(redis, "t", 2);
        for (String group : List.of("one", "two")) {
            redis.xgroupCreate(StreamOffset.beginning("t"), group);
            redis.xreadgroup(group, "c", StreamOffset.newEntries("t"));
        }

        assertThat(redis.xackdel("t", "one", DeletionPolicy.ACKED, id(1), id(9)))
                .containsExactly(EntryDeletion.STILL_REFERENCED, EntryDeletion.MISSING);
        assertThat(redis.xackdel("t", "two", DeletionPolicy.ACKED, List.of(id(1))))
                .containsExactly(EntryDeletion.DELETED);
        assertThat(redis.xrange("t", Range.all())).isEqualTo(entries("t", 2));
    }

    @Test
    void xreadgroupClaimTakesIdleEntriesAndThenNewOnes() {
        fill(redis, "t", 3);
        redis.xgroupCreate(StreamOffset.beginning("t"), "g");
        redis.xreadgroup("g", "first", XReadOptions.count(2), StreamOffset.newEntries("t"));
        Duration hour = Duration.ofHours(1);
        redis.xclaimJustId(
                "t", "g", "first", Duration.ZERO, XClaimOptions.defaults().withIdle(hour), List.of(id(1)));

        var read = redis.xreadgroupClaim(
                "g", "second", hour.dividedBy(2), XReadOptions.all().withBlock(hour), List.of("t"));

        assertThat(read).map(DeliveredEntry::entry).isEqualTo(entries("t", 1, 3));
        assertThat(read).map(DeliveredEntry::earlierDeliveries).containsExactly(1L, 0L);
        assertThat(read.get(0).idle()).isGreaterThanOrEqualTo(hour);
        assertThat(redis.xreadgroupClaim("g", "second", hour, XReadOptions.all(), List.of("t")))
                .isEmpty();

        var refusing = client.sync(Codec.<String>of(Codec.utf8()::encode, bytes -> {
            throw new IllegalArgumentException("not mine");
        }));
        assertThat(Decoded.of(() ->
                                refusing.xreadgroupClaim("g", "third", Duration.ZERO, XReadOptions.all(), List.of("t")))
                        .undecodable())
                .map(Undecodable::id)
                .containsExactlyInAnyOrder(id(1), id(2), id(3));
    }
}
