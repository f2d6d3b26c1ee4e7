package io.arknet.redis.data.autoconfigure;

import org.springframework.data.annotation.Id;
import org.springframework.data.redis.core.RedisHash;
import org.springframework.data.redis.core.index.Indexed;

@RedisHash("people")
record Person(@Id String id, String name, @Indexed String city) {}
