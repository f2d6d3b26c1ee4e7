package io.arknet.redis.args;

/** A unit of distance. */
public enum GeoUnit {
    /** Metres. */
    M,
    /** Kilometres. */
    KM,
    /** Feet. */
    FT,
    /** Miles. */
    MI
}
