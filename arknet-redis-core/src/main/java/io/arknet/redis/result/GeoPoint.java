package io.arknet.redis.result;

/**
 * A place in degrees, longitude first. The server takes latitudes up to 85.05 north and south, and stores a position to
 * within a metre, so what it returns differs slightly from what was added.
 */
public record GeoPoint(double longitude, double latitude) {}
