<!-- The coil is switched on for 25 ms. The armature stays on its back stop until the pull beats the
     spring, at 20 mA, and the current dips as the closing gap raises the inductance. After the
     switch opens, the diode keeps the current going, and the armature holds on down to about 10 mA.
     -->
<netlist version="1" title="Relay">
  <voltage-source name="Vs" nodes="supply 0" value="12 V"/>
  <switch name="key" nodes="supply top" closed="t &lt; 25 ms"/>
  <diode name="flyback" nodes="0 top"/>
  <resistor name="Rc" nodes="top emf" value="400 Ohm"/>
  <solenoid name="coil" nodes="emf 0 armature 0" inductance="0.5 H / (1 - x / 1 mm)"/>

  <mass name="M" nodes="armature" value="2 g"/>
  <spring name="K" nodes="armature 0" value="100 N/m" length="-1 mm"/>
  <rigid-stop name="seats" nodes="armature 0" min="0 mm" max="0.6 mm"/>

  <switch name="contact" nodes="supply out" closed="x(armature) > 0.5 mm"/>
  <resistor name="lamp" nodes="out 0" value="24 Ohm"/>

  <transient stop="50 ms" points="501"/>
  <probe name="current" value="i(Rc)" unit="mA"/>
  <probe name="travel" value="x(armature)" unit="mm"/>
  <probe name="output" value="v(out)"/>
</netlist>
