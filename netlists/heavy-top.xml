<!-- A spinning disc on a ball joint, let go at a tilt. It dips, precesses and comes back up, so its
     axis traces cusps. Its energy, its spin and its angular momentum about the vertical all stay
     constant, and the tilt goes between its start and the other root of
     2 m g l A sin(tilt)^2 = (C w)^2 (cos(start) - cos(tilt)), with A about the tip. -->
<netlist version="1" title="Heavy top">
  <param name="tilt" value="30 deg"/>
  <param name="spin" value="100 rad/s"/>
  <param name="stem" value="40 mm"/>

  <gravity z="-9.81 m/s^2"/>
  <body name="top" mass="0.2 kg" shape="disc" radius="50 mm"/>
  <point name="tip" on="top" z="-stem"/>
  <ball name="socket" to="tip" rotation0="x(tilt)" wz0="spin"/>

  <transient stop="2 s" points="401"/>
  <probe name="tilt" value="atan2(sqrt(x(top)^2 + y(top)^2), z(top))" unit="deg"/>
  <probe name="east" value="x(top)" unit="mm"/>
  <probe name="north" value="y(top)" unit="mm"/>
  <probe name="support" value="fz(socket)"/>
</netlist>
