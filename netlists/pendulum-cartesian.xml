<!-- The pendulum of pendulum.xml, as a free particle that a constraint holds on a circle. The extra
     coordinate buys the force in the rod: since the constraint is written as a length, its
     multiplier is the tension, m g (3 cos(angle) - 2 cos(release)). -->
<netlist version="1" title="Pendulum in Cartesian coordinates">
  <param name="length" value="0.8 m"/>
  <param name="release" value="60 deg"/>

  <gravity y="-9.81 m/s^2"/>
  <coordinate name="right" x0="length * sin(release)"/>
  <coordinate name="up" x0="-length * cos(release)"/>
  <body name="bob" mass="0.5 kg" x="right" y="up"/>
  <constraint name="rod" equation="sqrt(right^2 + up^2) = length"/>

  <transient stop="6 s" points="301"/>
  <probe name="angle" value="atan2(right, -up)" unit="deg"/>
  <probe name="tension" value="f(rod)" unit="N"/>
</netlist>
