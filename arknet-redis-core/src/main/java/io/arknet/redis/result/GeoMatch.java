package io.arknet.redis.result;

/**
 * A member that a geo search found.
 *
 * @param distance from the centre, in the unit of the search
 * @param hash the position as a 52-bit number, which is the member's score in the sorted set
 */
public record GeoMatch<V>(V member, double distance, long hash, GeoPoint position) {}
