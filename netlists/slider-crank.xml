<!-- A crank, a connecting rod and a piston, written as they are built. The piston's pin closes the
     loop. The crank is turned at a steady speed, and the piston is then at
     r cos(angle) + sqrt(l^2 - (r sin(angle))^2). -->
<netlist version="1" title="Slider-crank">
  <param name="r" value="50 mm"/>
  <param name="l" value="200 mm"/>
  <param name="speed" value="600 rpm"/>

  <body name="crank" mass="0.5 kg" shape="rod" length="r"/>
  <point name="journal" on="crank" x="-r / 2"/>
  <point name="crankpin" on="crank" x="r / 2"/>
  <body name="link" mass="0.4 kg" shape="rod" length="l"/>
  <point name="big_end" on="link" x="-l / 2"/>
  <point name="small_end" on="link" x="l / 2"/>
  <body name="piston" mass="0.3 kg" shape="box" length="60 mm" width="40 mm" height="40 mm"/>

  <pin name="theta" to="journal" x0="0" v0="speed"/>
  <pin name="phi" from="crankpin" to="big_end"/>
  <slider name="stroke" to="piston" x0="r + l"/>
  <pin name="wrist" from="small_end" to="piston"/>
  <motion-source name="drive" nodes="theta 0" velocity="speed"/>

  <transient stop="0.2 s" points="401"/>
  <probe name="travel" value="stroke" unit="mm"/>
  <probe name="torque" value="-f(drive)"/>
  <probe name="side_thrust" value="fy(stroke)"/>
</netlist>
