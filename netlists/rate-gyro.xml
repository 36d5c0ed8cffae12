<!-- A rotor spins about y in a gimbal, which can tip about x against a spring. When the case turns
     about z at the rate W, the gimbal settles near the angle C S W / k, where C S is the rotor's
     angular momentum: so the angle measures the rate of turn. -->
<netlist version="1" title="Rate gyro">
  <param name="spin" value="1000 rad/s"/>
  <param name="turn_rate" value="0.5 rad/s"/>

  <body name="case" rotation="z(turn_rate * t)"/>
  <body name="gimbal" inertia="2e-5 kg*m^2, 2e-5 kg*m^2, 4e-5 kg*m^2" shape="ring" radius="35 mm"/>
  <pin name="theta" from="case" to="gimbal" axis="x"/>
  <body name="rotor" on="gimbal" rotation="x(-90 deg) z(spin * t)" mass="0.1 kg" shape="disc" radius="30 mm"/>
  <torsion-spring name="K" nodes="theta 0" value="0.5 N*m/rad"/>
  <torsion-damper name="D" nodes="theta 0" value="4 mN*m*s/rad"/>

  <transient stop="0.15 s" points="301"/>
  <probe name="deflection" value="theta" unit="deg"/>
  <probe name="turning_torque" value="tz(theta)"/>
</netlist>
