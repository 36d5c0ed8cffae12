<!-- A moving-coil meter on a current source. The coil's torque, Phi0 i, winds the hairspring until
     the two balance at Phi0 i / kappa. The source holds the current whatever the back-EMF, so only
     the air damps the needle, and it swings well past the reading. The coil's inductance is left
     out, since it cannot change a forced current. Compare darsonval-voltage.xml. -->
<netlist version="1" title="D'Arsonval meter on a current source">
  <param name="Phi0" value="12 mWb"/>

  <current-source name="Is" nodes="0 in" value="50 uA"/>
  <resistor name="Rc" nodes="in emf" value="2 kOhm"/>
  <galvanometer name="G" nodes="emf 0 coil 0" value="Phi0"/>

  <inertia name="J" nodes="coil" value="0.12 g*cm^2"/>
  <torsion-spring name="kappa" nodes="coil 0" value="0.38 uN*m/rad"/>
  <torsion-damper name="chi" nodes="coil 0" value="4e-8 N*m*s/rad"/>

  <transient stop="5 s" points="501"/>
  <probe name="deflection" value="x(coil)" unit="deg"/>
  <probe name="voltage" value="v(in)" unit="mV"/>
</netlist>
