<!-- A person rocks about the ankle as one rigid body. The foot is given three coordinates only so
     that three constraints can take them away: their multipliers are the ground's reactions. The
     zero-moment point, where the ground's push is centred, swings wider than the centre of mass. If
     it left the sole, a real foot would tip. -->
<netlist version="1" title="Swaying on one foot">
  <param name="height" value="0.95 m"/>
  <param name="sway" value="2 deg"/>

  <gravity y="-9.81 m/s^2"/>
  <coordinate name="slip"/>
  <coordinate name="lift"/>
  <coordinate name="tilt"/>
  <coordinate name="ankle" x0="sway"/>
  <body name="foot" mass="1 kg" inertia="0.005 kg*m^2" x="slip" y="lift" angle="tilt"/>
  <body name="trunk" mass="69 kg" inertia="11 kg*m^2" angle="tilt + ankle"
        x="slip - height * sin(tilt + ankle)" y="lift + height * cos(tilt + ankle)"/>
  <motion-source name="muscles" nodes="ankle 0" position="sway * cos(pi * t / 1 s)"/>
  <constraint name="grip" equation="slip = 0"/>
  <constraint name="floor" equation="lift = 0"/>
  <constraint name="flat" equation="tilt = 0"/>

  <transient stop="4 s" points="201"/>
  <probe name="centre" value="x(trunk)" unit="mm"/>
  <probe name="zmp" value="f(flat) / f(floor)" unit="mm"/>
  <probe name="shear" value="-f(grip)" unit="N"/>
  <probe name="support" value="-f(floor)" unit="N"/>
</netlist>
