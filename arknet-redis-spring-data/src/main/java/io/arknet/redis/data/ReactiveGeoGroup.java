package io.arknet.redis.data;

import static io.arknet.redis.data.Buffers.arrays;
import static io.arknet.redis.data.Buffers.bytes;

import java.nio.ByteBuffer;
import org.reactivestreams.Publisher;
import org.springframework.data.geo.Circle;
import org.springframework.data.geo.Distance;
import org.springframework.data.geo.GeoResult;
import org.springframework.data.geo.Point;
import org.springframework.data.redis.connection.ReactiveClusterGeoCommands;
import org.springframework.data.redis.connection.ReactiveRedisConnection.CommandResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.MultiValueResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.NumericResponse;
import org.springframework.data.redis.connection.RedisGeoCommands.DistanceUnit;
import org.springframework.data.redis.connection.RedisGeoCommands.GeoLocation;
import org.springframework.data.redis.connection.RedisGeoCommands.GeoRadiusCommandArgs;
import org.springframework.data.redis.connection.RedisGeoCommands.GeoSearchCommandArgs;
import org.springframework.data.redis.connection.RedisGeoCommands.GeoSearchStoreCommandArgs;
import org.springframework.data.redis.domain.geo.GeoReference;
import reactor.core.publisher.Flux;

/** Reactive commands on places. */
final class ReactiveGeoGroup extends ReactiveGroup<GeoGroup> implements ReactiveClusterGeoCommands {
    ReactiveGeoGroup(ReactiveSession session) {
        super(session, GeoGroup::new);
    }

    @Override
    public Flux<NumericResponse<GeoAddCommand, Long>> geoAdd(Publisher<GeoAddCommand> commands) {
        return numbers(
                commands,
                (places, command) -> places.geoAdd(
                        key(command),
                        CommandGroup.each(
                                command.getGeoLocations(),
                                at -> new GeoLocation<>(bytes(at.getName()), at.getPoint()))));
    }

    @Override
    public Flux<CommandResponse<GeoDistCommand, Distance>> geoDist(Publisher<GeoDistCommand> commands) {
        return values(
                commands,
                (places, command) -> places.geoDist(
                        key(command),
                        bytes(command.getFrom()),
                        bytes(command.getTo()),
                        command.getMetric().orElse(DistanceUnit.METERS)));
    }

    @Override
    public Flux<MultiValueResponse<GeoHashCommand, String>> geoHash(Publisher<GeoHashCommand> commands) {
        return lists(commands, (places, command) -> places.geoHash(key(command), arrays(command.getMembers())));
    }

    @Override
    public Flux<MultiValueResponse<GeoPosCommand, Point>> geoPos(Publisher<GeoPosCommand> commands) {
        return lists(commands, (places, command) -> places.geoPos(key(command), arrays(command.getMembers())));
    }

    @Override
    public Flux<CommandResponse<GeoRadiusCommand, Flux<GeoResult<GeoLocation<ByteBuffer>>>>> geoRadius(
            Publisher<GeoRadiusCommand> commands) {
        return fluxes(
                commands,
                (places, command) -> places.geoRadius(
                        key(command),
                        new Circle(given(command.getPoint()), command.getDistance()),
                        command.getArgs().orElseGet(GeoRadiusCommandArgs::newGeoRadiusArgs)),
                ReactiveGeoGroup::result);
    }

    @Override
    public Flux<CommandResponse<GeoRadiusByMemberCommand, Flux<GeoResult<GeoLocation<ByteBuffer>>>>> geoRadiusByMember(
            Publisher<GeoRadiusByMemberCommand> commands) {
        return fluxes(
                commands,
                (places, command) -> places.geoRadiusByMember(
                        key(command),
                        bytes(command.getMember()),
                        command.getDistance(),
                        command.getArgs().orElseGet(GeoRadiusCommandArgs::newGeoRadiusArgs)),
                ReactiveGeoGroup::result);
    }

    @Override
    public Flux<CommandResponse<GeoSearchCommand, Flux<GeoResult<GeoLocation<ByteBuffer>>>>> geoSearch(
            Publisher<GeoSearchCommand> commands) {
        return fluxes(
                commands,
                (places, command) -> places.geoSearch(
                        key(command),
                        center(given(command.getReference())),
                        given(command.getShape()),
                        command.getArgs().orElseGet(GeoSearchCommandArgs::newGeoSearchArgs)),
                ReactiveGeoGroup::result);
    }

    @Override
    public Flux<NumericResponse<GeoSearchStoreCommand, Long>> geoSearchStore(
            Publisher<GeoSearchStoreCommand> commands) {
        return numbers(
                commands,
                (places, command) -> places.geoSearchStore(
                        bytes(command.getDestKey()),
                        key(command),
                        center(given(command.getReference())),
                        given(command.getShape()),
                        command.getArgs().orElseGet(GeoSearchStoreCommandArgs::newGeoSearchStoreArgs)));
    }

    private static GeoReference<byte[]> center(GeoReference<ByteBuffer> center) {
        if (center instanceof GeoReference.GeoMemberReference<ByteBuffer> member) {
            return GeoReference.fromMember(bytes(member.getMember()));
        }
        var coordinates = (GeoReference.GeoCoordinateReference<ByteBuffer>) center;
        return GeoReference.fromCoordinate(coordinates.getLongitude(), coordinates.getLatitude());
    }

    private static GeoResult<GeoLocation<ByteBuffer>> result(GeoResult<GeoLocation<byte[]>> found) {
        GeoLocation<byte[]> place = found.getContent();
        return new GeoResult<>(
                new GeoLocation<>(ByteBuffer.wrap(place.getName()), place.getPoint()), found.getDistance());
    }
}
