<?xml version="1.0" encoding="UTF-8"?>
<!-- One member on a free loopback port, with discovery and phone-home disabled. -->
<hazelcast xmlns="http://www.hazelcast.com/schema/config">
  <properties>
    <property name="hazelcast.phone.home.enabled">false</property>
    <property name="hazelcast.socket.bind.any">false</property>
    <property name="hazelcast.local.localAddress">127.0.0.1</property>
  </properties>
  <network>
    <port auto-increment="false">0</port>
    <join>
      <auto-detection enabled="false"/>
      <multicast enabled="false"/>
      <tcp-ip enabled="false"/>
    </join>
    <interfaces enabled="true">
      <interface>127.0.0.1</interface>
    </interfaces>
  </network>
</hazelcast>
