<!-- The meter of darsonval.xml, with 100 mV switched on at t = 0. Now the back-EMF opposes the
     current, which adds Phi0^2 / Rc to the damping: the needle reaches the same reading with almost
     no overshoot. Raise Rc, and the swing comes back. -->
<netlist version="1" title="D'Arsonval meter on a voltage source">
  <param name="Phi0" value="12 mWb"/>

  <voltage-source name="Vs" nodes="in 0" value="100 mV"/>
  <resistor name="Rc" nodes="in mid" value="2 kOhm"/>
  <inductor name="Lc" nodes="mid emf" value="40 mH"/>
  <galvanometer name="G" nodes="emf 0 coil 0" value="Phi0"/>

  <inertia name="J" nodes="coil" value="0.12 g*cm^2"/>
  <torsion-spring name="kappa" nodes="coil 0" value="0.38 uN*m/rad"/>
  <torsion-damper name="chi" nodes="coil 0" value="4e-8 N*m*s/rad"/>

  <transient stop="3 s" points="301"/>
  <probe name="deflection" value="x(coil)" unit="deg"/>
  <probe name="current" value="i(Lc)" unit="uA"/>
</netlist>
