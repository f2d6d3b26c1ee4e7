<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{0} %msg%n</pattern>
    </encoder>
  </appender>
  <!-- Tests cause losses on purpose; those that check the log attach an appender of their own. -->
  <logger name="io.arknet" level="INFO" additivity="false"/>
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
