<?xml version="1.0" encoding="UTF-8"?>
<!-- Makes Fast DDS send each of a swarm's packets once, and not once to every robot.
     Name the file in FASTRTPS_DEFAULT_PROFILES_FILE on each machine. The profile's name is the
     swarm's radio topic: on hardware, /swarm/real/NAME/radio. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <data_reader profile_name="/swarm/sim/foraging/radio">
    <multicastLocatorList>
      <locator>
        <udpv4>
          <address>239.255.0.77</address>
          <port>7399</port>
        </udpv4>
      </locator>
    </multicastLocatorList>
  </data_reader>
</profiles>
