<!-- The system of sliding-pendulum.xml, as two free particles and two constraints. The motion is
     the same, and the multipliers add the tension in the rod and the load on the rail. -->
<netlist version="1" title="Pendulum with a sliding suspension, in Cartesian coordinates">
  <param name="length" value="0.6 m"/>

  <gravity y="-9.81 m/s^2"/>
  <coordinate name="xs"/>
  <coordinate name="ys"/>
  <coordinate name="xb" x0="length * sin(70 deg)"/>
  <coordinate name="yb" x0="-length * cos(70 deg)"/>
  <body name="slider" mass="2 kg" x="xs" y="ys"/>
  <body name="bob" mass="0.5 kg" x="xb" y="yb"/>
  <constraint name="rail" equation="ys = 0"/>
  <constraint name="rod" equation="sqrt((xb - xs)^2 + (yb - ys)^2) = length"/>

  <transient stop="4 s" points="201"/>
  <probe name="travel" value="x(slider)"/>
  <probe name="height" value="y(bob)"/>
  <probe name="tension" value="f(rod)" unit="N"/>
  <probe name="support" value="-f(rail)" unit="N"/>
</netlist>
