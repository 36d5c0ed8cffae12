<!-- IFToMM's benchmark: three parallel cranks and two couplers, each 1 m and 1 kg. Twice a turn all
     five lie flat, and the linkage could fold instead of going on. It moves as one pendulum,
     3 angle'' = -3.5 g cos(angle), and keeps its energy. -->
<netlist version="1" title="Double four-bar">
  <subcircuit name="bar">
    <body name="link" mass="1 kg" shape="rod" length="1 m"/>
    <point name="tail" on="link" x="-0.5 m"/>
    <point name="head" on="link" x="0.5 m"/>
  </subcircuit>

  <gravity y="-9.81 m/s^2"/>
  <instance name="crank0" of="bar"/>
  <pin name="theta0" to="crank0.tail" x0="90 deg" v0="-1 rad/s"/>
  <repeat index="k" from="1" to="2">
    <instance name="crank{k}" of="bar"/>
    <instance name="coupler{k}" of="bar"/>
    <point name="pivot{k}" x="k * 1 m"/>
    <pin name="theta{k}" from="pivot{k}" to="crank{k}.tail" x0="90 deg"/>
    <pin name="left{k}" from="crank{k - 1}.head" to="coupler{k}.tail" x0="-90 deg"/>
    <pin name="right{k}" from="coupler{k}.head" to="crank{k}.head" x0="90 deg"/>
  </repeat>

  <transient stop="10 s" points="501"/>
  <probe name="x" value="x(crank0.head)"/>
  <probe name="y" value="y(crank0.head)"/>
  <probe name="energy" value="stored()"/>
</netlist>
