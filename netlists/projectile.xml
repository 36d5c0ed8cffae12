<!-- The smallest mechanism: two coordinates, one body and gravity. Nothing acts along the ground,
     so the ball keeps its forward speed while its height follows a parabola. -->
<netlist version="1" title="Thrown ball">
  <param name="speed" value="14 m/s"/>
  <param name="elevation" value="40 deg"/>

  <gravity y="-9.81 m/s^2"/>
  <coordinate name="along" v0="speed * cos(elevation)"/>
  <coordinate name="up" x0="1.8 m" v0="speed * sin(elevation)"/>
  <body name="ball" mass="0.145 kg" x="along" y="up"/>

  <transient stop="2 s" points="201"/>
  <probe name="distance" value="x(ball)"/>
  <probe name="height" value="y(ball)"/>
</netlist>
