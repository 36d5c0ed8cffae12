<!-- A straight wire turns in a level plane at a fixed rate, so the bead's position depends on the
     time as well as on its coordinate. No force acts along the wire, yet the bead runs outward as
     cosh(spin t). -->
<netlist version="1" title="Bead on a spinning wire">
  <param name="spin" value="30 rpm"/>

  <coordinate name="r" x0="2 cm"/>
  <body name="bead" mass="5 g" x="r * cos(spin * t)" y="r * sin(spin * t)"/>

  <transient stop="1 s" points="101"/>
  <probe name="radius" value="r" unit="mm"/>
  <probe name="east" value="x(bead)" unit="mm"/>
</netlist>
