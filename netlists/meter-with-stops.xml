<!-- The needle heads for 1.5 rad, overshoots, and strikes the pin at 1.6 rad twice before it
     settles. Set current to 100 uA, twice full scale, and the bounces die away until the needle
     lies on the pin. -->
<netlist version="1" title="Meter with stops">
  <param name="current" value="50 uA"/>

  <current-source name="Is" nodes="0 in" value="current"/>
  <resistor name="Rc" nodes="in emf" value="2 kOhm"/>
  <galvanometer name="G" nodes="emf 0 coil 0" value="45 mWb"/>

  <inertia name="J" nodes="coil" value="0.3 g*cm^2"/>
  <torsion-spring name="kappa" nodes="coil 0" value="1.5 uN*m/rad"/>
  <torsion-damper name="chi" nodes="coil 0" value="8e-8 N*m*s/rad"/>
  <rigid-stop name="pins" nodes="coil 0" min="-0.05 rad" max="1.6 rad" restitution="0.3"/>

  <transient stop="3 s" points="601"/>
  <probe name="deflection" value="x(coil)" unit="rad"/>
</netlist>
