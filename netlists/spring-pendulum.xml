<!-- The rod is a spring, so its length is a second coordinate. It is tuned to bounce twice for each
     swing, and at that ratio a nearly vertical bounce hands its energy over to swinging, then takes
     it back. -->
<netlist version="1" title="Pendulum on a spring">
  <gravity y="-9.81 m/s^2"/>
  <coordinate name="r" x0="0.48 m"/>
  <coordinate name="theta" x0="3 deg"/>
  <body name="bob" mass="0.2 kg" x="r * sin(theta)" y="-r * cos(theta)"/>
  <spring name="K" nodes="r 0" value="19.62 N/m" length="0.3 m"/>

  <transient stop="10 s" points="501"/>
  <probe name="radius" value="r"/>
  <probe name="angle" value="theta" unit="deg"/>
</netlist>
