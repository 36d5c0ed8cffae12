<!-- Measuring a charge. The capacitor empties through the coil in about a millisecond, long before
     the heavy coil has turned, and so kicks it with an angular momentum of Phi0 Q. The first throw
     is then proportional to Q, whatever the shape of the current. -->
<netlist version="1" title="Ballistic galvanometer">
  <param name="Phi0" value="20 mWb"/>

  <capacitor name="C" nodes="top 0" value="0.5 uF" v0="6 V"/>
  <resistor name="Rc" nodes="top emf" value="400 Ohm"/>
  <galvanometer name="G" nodes="emf 0 coil 0" value="Phi0"/>

  <inertia name="J" nodes="coil" value="4 g*cm^2"/>
  <torsion-spring name="kappa" nodes="coil 0" value="0.1 uN*m/rad"/>
  <torsion-damper name="chi" nodes="coil 0" value="2e-8 N*m*s/rad"/>

  <transient stop="30 s" points="601"/>
  <probe name="throw" value="x(coil)" unit="deg"/>
  <probe name="charge" value="q(Rc)" unit="uC"/>
</netlist>
