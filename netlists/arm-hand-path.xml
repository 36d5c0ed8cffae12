<!-- Inverse dynamics of the arm of two-link-arm.xml, as it reaches along a straight line. Two
     constraints lead the hand, with a force F of minus their multipliers. The joint torques that
     would do the same are J^T F, which is the moment of F about each joint. -->
<netlist version="1" title="Two-link arm: the torques for a given path of the hand">
  <param name="l1" value="0.3 m"/>
  <param name="l2" value="0.35 m"/>
  <param name="shoulder0" value="-70 deg"/>
  <param name="elbow0" value="110 deg"/>
  <param name="start_x" value="l1 * cos(shoulder0) + l2 * cos(shoulder0 + elbow0)"/>
  <param name="start_y" value="l1 * sin(shoulder0) + l2 * sin(shoulder0 + elbow0)"/>
  <param name="duration" value="0.8 s"/>

  <gravity y="-9.81 m/s^2"/>
  <coordinate name="shoulder" x0="shoulder0"/>
  <coordinate name="elbow" x0="elbow0"/>
  <body name="upper" mass="2 kg" inertia="2 kg * l1^2 / 12" angle="shoulder"
        x="l1 / 2 * cos(shoulder)" y="l1 / 2 * sin(shoulder)"/>
  <body name="fore" mass="1.5 kg" inertia="1.5 kg * l2^2 / 12" angle="shoulder + elbow"
        x="l1 * cos(shoulder) + l2 / 2 * cos(shoulder + elbow)"
        y="l1 * sin(shoulder) + l2 / 2 * sin(shoulder + elbow)"/>
  <body name="hand"
        x="l1 * cos(shoulder) + l2 * cos(shoulder + elbow)"
        y="l1 * sin(shoulder) + l2 * sin(shoulder + elbow)"/>
  <body name="joint" x="l1 * cos(shoulder)" y="l1 * sin(shoulder)"/>
  <constraint name="lead_x" equation="x(hand) = start_x + 0.15 m * sin(pi / 2 * t / duration)^2"/>
  <constraint name="lead_y" equation="y(hand) = start_y + 0.25 m * sin(pi / 2 * t / duration)^2"/>

  <transient stop="duration" points="161"/>
  <probe name="shoulder_angle" value="shoulder" unit="deg"/>
  <probe name="elbow_angle" value="elbow" unit="deg"/>
  <probe name="shoulder_torque" value="y(hand) * f(lead_x) - x(hand) * f(lead_y)" unit="N*m"/>
  <probe name="elbow_torque"
         value="(y(hand) - y(joint)) * f(lead_x) - (x(hand) - x(joint)) * f(lead_y)" unit="N*m"/>
</netlist>
