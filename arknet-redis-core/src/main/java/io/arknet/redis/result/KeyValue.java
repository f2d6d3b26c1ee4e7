package io.arknet.redis.result;

/** A key or hash field, and what was found under it. */
public record KeyValue<K, V>(K key, V value) {}
