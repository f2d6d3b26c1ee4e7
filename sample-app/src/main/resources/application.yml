# Every option is optional; docs/configuration.md lists them all. Any of them can also
# come from the environment: ARKNET_REDIS_PORT, ARKNET_REDIS_POOL_OPTIONS_MAX_CONNECTIONS.
arknet:
  redis:
    # The server is localhost:6379 unless one of these says otherwise.
    # url: rediss://user:password@host:6380/0         # or host and port
    # cluster.nodes: redis-1:6379, redis-2:6379
    # sentinel: {master: main, nodes: [sentinel-1, sentinel-2]}
    # password: ${REDIS_PASSWORD} # quote one that is written here: YAML changes 012345
    client_name: sample-app       # shown by CLIENT LIST
    shutdown_timeout: 10s         # for pool and client together, after the last web request

    client_options:               # the one connection that all threads share
      connect_timeout: 2s
      command_timeout: 2s         # also how long a command waits for a lost connection to return
      max_pending_commands: 1024
      max_pending_bytes: 16 MiB
      max_queued_bytes: 32 MiB    # async calls that wait for room; with 0 they fail at once
      response_limits:
        max_bulk_bytes: 8 MiB
      # Any of these turns TLS on. Each file is a path or a location such as classpath:ca.pem.
      # tls_certificate_authority: /etc/redis/ca.pem
      # tls_certificate_file: /etc/redis/client.pem   # this and the key are for mutual TLS
      # tls_private_key_file: /etc/redis/client.key
      # tls_private_key_password: ${REDIS_KEY_PASSWORD}

    # ssl.bundle: redis           # in place of those files: a bundle under spring.ssl.bundle

    pool_options:                 # connections that one caller has to itself, for WATCH and MULTI
      max_connections: 8
      acquire_timeout: 5s
      # lease_warning_after: 30s  # logs the stack that took a lease which is held this long
      client_configuration:       # client_options again, overridden field by field
        command_timeout: 3s

    cache:
      local:
        enabled: true             # @Cacheable hits come from memory until Redis reports a change

server:
  address: 127.0.0.1              # the sample has no login, so it serves this machine only
  port: 8080
  shutdown: graceful

management:
  endpoints:
    web:
      exposure:
        include: health, prometheus
  metrics:
    distribution:
      slo:
        arknet.redis.commands: 1ms, 5ms, 25ms, 100ms, 500ms
  endpoint:
    health:
      show-details: always

spring:
  application:
    name: sample-app
  cache:
    redis:
      time-to-live: 10m
  mvc:
    problemdetails:
      enabled: true
    formcontent:
      filter:
        enabled: false            # "curl -d" calls its body a form; this filter would consume it
  servlet:
    multipart:
      enabled: false
