<!-- Inverse dynamics of the arm of two-link-arm.xml. A motion source moves each joint. Its f is the
     torque that it takes from the joint, so the torque that it applies is -f. -->
<netlist version="1" title="Two-link arm: the torques for given joint motions">
  <param name="l1" value="0.3 m"/>
  <param name="l2" value="0.35 m"/>

  <gravity y="-9.81 m/s^2"/>
  <coordinate name="shoulder" x0="-60 deg"/>
  <coordinate name="elbow" x0="30 deg"/>
  <body name="upper" mass="2 kg" inertia="2 kg * l1^2 / 12" angle="shoulder"
        x="l1 / 2 * cos(shoulder)" y="l1 / 2 * sin(shoulder)"/>
  <body name="fore" mass="1.5 kg" inertia="1.5 kg * l2^2 / 12" angle="shoulder + elbow"
        x="l1 * cos(shoulder) + l2 / 2 * cos(shoulder + elbow)"
        y="l1 * sin(shoulder) + l2 / 2 * sin(shoulder + elbow)"/>
  <body name="hand"
        x="l1 * cos(shoulder) + l2 * cos(shoulder + elbow)"
        y="l1 * sin(shoulder) + l2 * sin(shoulder + elbow)"/>
  <motion-source name="M1" nodes="shoulder 0" position="-30 deg - 30 deg * cos(pi * t / 1 s)"/>
  <motion-source name="M2" nodes="elbow 0" position="60 deg - 30 deg * cos(2 * pi * t / 1 s)"/>

  <transient stop="2 s" points="201"/>
  <probe name="shoulder_torque" value="-f(M1)" unit="N*m"/>
  <probe name="elbow_torque" value="-f(M2)" unit="N*m"/>
</netlist>
