<!-- One pendulum hangs from another, with both angles measured from the vertical. From this height
     the motion is regular. Set release to 120 deg and it is chaotic: run that for long enough, and
     galvo says that it can no longer vouch for the result. -->
<netlist version="1" title="Double pendulum">
  <param name="m1" value="1 kg"/>
  <param name="m2" value="0.5 kg"/>
  <param name="l1" value="0.5 m"/>
  <param name="l2" value="0.4 m"/>
  <param name="release" value="45 deg"/>

  <gravity y="-9.81 m/s^2"/>
  <coordinate name="alpha" x0="release"/>
  <coordinate name="beta"/>
  <body name="upper" mass="m1" x="l1 * sin(alpha)" y="-l1 * cos(alpha)"/>
  <body name="lower" mass="m2"
        x="l1 * sin(alpha) + l2 * sin(beta)" y="-l1 * cos(alpha) - l2 * cos(beta)"/>

  <transient stop="5 s" points="501"/>
  <probe name="upper_angle" value="alpha" unit="deg"/>
  <probe name="lower_angle" value="beta" unit="deg"/>
</netlist>
