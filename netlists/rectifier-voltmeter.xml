<!-- A 1 mA movement reads 10 V of 50 Hz through a bridge and a series resistor. The needle is too
     slow to follow the pulses of current, and shows their mean. The two diodes that conduct take
     over a volt, which is why such a meter's low ranges need a scale of their own. -->
<netlist version="1" title="Rectifier voltmeter">
  <param name="rms" value="10 V"/>

  <voltage-source name="Vs" nodes="line 0" value="sqrt(2) * rms * sin(2 * pi * 50 Hz * t)"/>
  <resistor name="Rs" nodes="line in" value="8.2 kOhm"/>
  <diode name="D1" nodes="in plus"/>
  <diode name="D2" nodes="0 plus"/>
  <diode name="D3" nodes="minus in"/>
  <diode name="D4" nodes="minus 0"/>
  <resistor name="Rc" nodes="plus emf" value="100 Ohm"/>
  <galvanometer name="G" nodes="emf minus coil 0" value="6 mWb"/>

  <inertia name="J" nodes="coil" value="0.1 g*cm^2"/>
  <torsion-spring name="kappa" nodes="coil 0" value="4 uN*m/rad"/>
  <torsion-damper name="chi" nodes="coil 0" value="3e-7 N*m*s/rad"/>

  <transient stop="0.4 s" points="801"/>
  <probe name="deflection" value="x(coil)" unit="deg"/>
  <probe name="current" value="i(Rc)" unit="mA"/>
</netlist>
