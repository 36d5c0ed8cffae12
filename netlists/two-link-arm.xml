<!-- An arm of two uniform links goes limp and falls, slowed by its joints. The shoulder's angle is
     measured from the horizontal, and the elbow's from the upper link. The hand has no mass: it is
     a point to probe, or to give to the kinematics command. -->
<netlist version="1" title="Two-link arm">
  <param name="l1" value="0.3 m"/>
  <param name="l2" value="0.35 m"/>

  <gravity y="-9.81 m/s^2"/>
  <coordinate name="shoulder" x0="-30 deg"/>
  <coordinate name="elbow" x0="60 deg"/>
  <body name="upper" mass="2 kg" inertia="2 kg * l1^2 / 12" angle="shoulder"
        x="l1 / 2 * cos(shoulder)" y="l1 / 2 * sin(shoulder)"/>
  <body name="fore" mass="1.5 kg" inertia="1.5 kg * l2^2 / 12" angle="shoulder + elbow"
        x="l1 * cos(shoulder) + l2 / 2 * cos(shoulder + elbow)"
        y="l1 * sin(shoulder) + l2 / 2 * sin(shoulder + elbow)"/>
  <body name="hand"
        x="l1 * cos(shoulder) + l2 * cos(shoulder + elbow)"
        y="l1 * sin(shoulder) + l2 * sin(shoulder + elbow)"/>
  <torsion-damper name="D1" nodes="shoulder 0" value="0.5 N*m*s/rad"/>
  <torsion-damper name="D2" nodes="elbow 0" value="0.2 N*m*s/rad"/>

  <transient stop="3 s" points="301"/>
  <probe name="hand_x" value="x(hand)"/>
  <probe name="hand_y" value="y(hand)"/>
</netlist>
