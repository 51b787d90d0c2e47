<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <!-- A child JVM writes its responses to standard output. -->
    <target>System.err</target>
    <encoder><pattern>%level %logger: %msg%n</pattern></encoder>
  </appender>
  <root level="WARN"><appender-ref ref="console"/></root>
</configuration>
