<!-- A rising voltage draws a sprung plate toward a fixed one. At a third of the gap the pull starts
     to grow faster than the spring's force, and the plate snaps onto its stop. This pull-in comes
     at sqrt(8 k gap^3 / (27 epsilon area)), which is 15 V here. -->
<netlist version="1" title="Electrostatic actuator">
  <param name="epsilon" value="8.854e-12 F/m"/>
  <param name="area" value="0.04 mm^2"/>
  <param name="gap" value="3 um"/>

  <voltage-source name="Vs" nodes="in 0" value="18 V * t / 2 ms"/>
  <resistor name="R" nodes="in top" value="10 MOhm"/>
  <plate-capacitor name="C" nodes="top 0 plate 0" capacitance="epsilon * area / (gap - x)"/>

  <mass name="M" nodes="plate" value="1e-9 kg"/>
  <spring name="K" nodes="plate 0" value="10 N/m"/>
  <damper name="air" nodes="plate 0" value="1.4e-4 N*s/m"/>
  <rigid-stop name="bumps" nodes="plate 0" max="2.5 um"/>

  <transient stop="2 ms" points="401"/>
  <probe name="travel" value="x(plate)" unit="um"/>
  <probe name="voltage" value="v(top)"/>
</netlist>
