<!-- The up-and-down motion of running, as a mass on a springy leg. The leg is an end stop: it
     pushes while the hip is lower than the leg is long, and lets go in flight. The ground force of
     each step peaks at about three times the runner's weight. -->
<netlist version="1" title="A runner's landing">
  <gravity y="-9.81 m/s^2"/>
  <coordinate name="hip" x0="0.95 m" v0="-0.8 m/s"/>
  <body name="runner" mass="70 kg" y="hip"/>
  <end-stop name="leg" nodes="hip 0" min="0.95 m" stiffness="28 kN/m"/>

  <transient stop="1 s" points="501"/>
  <probe name="rise" value="hip - 0.95 m" unit="mm"/>
  <probe name="ground_force" value="-f(leg)"/>
</netlist>
