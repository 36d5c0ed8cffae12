<!-- A bob on a light rod, with the angle from the vertical as its one coordinate. From 60 degrees a
     swing takes 7% longer than a small one does. The energy is constant, which makes this a good
     model on which to compare integration methods. -->
<netlist version="1" title="Simple pendulum">
  <param name="length" value="0.8 m"/>
  <param name="release" value="60 deg"/>

  <gravity y="-9.81 m/s^2"/>
  <coordinate name="theta" x0="release"/>
  <body name="bob" mass="0.5 kg" x="length * sin(theta)" y="-length * cos(theta)"/>

  <transient stop="6 s" points="301"/>
  <probe name="angle" value="theta" unit="deg"/>
  <probe name="energy" value="stored()"/>
</netlist>
