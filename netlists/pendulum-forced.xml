<!-- A steady sideways force on the bob, which galvo turns into a torque about the pivot by virtual
     work. The force and the weight add up to a tilted gravity, so the bob swings between the
     vertical and twice that tilt. -->
<netlist version="1" title="Pendulum in a side wind">
  <param name="length" value="0.8 m"/>

  <gravity y="-9.81 m/s^2"/>
  <coordinate name="theta"/>
  <body name="bob" mass="0.5 kg" x="length * sin(theta)" y="-length * cos(theta)"/>
  <load name="wind" body="bob" fx="2 N"/>

  <transient stop="4 s" points="201"/>
  <probe name="angle" value="theta" unit="deg"/>
</netlist>
