<!-- The 48 V winding of the maxon RE 50, typed as its datasheet prints it, starting with no load.
     The no-load current stands for the motor's own friction, taken here as viscous. The shaft
     settles at the sheet's 4,900 rpm. Set load to a torque to see it slow down. -->
<netlist version="1" title="DC motor: maxon RE 50">
  <param name="torque_constant" value="93.4 mNm/A"/>
  <param name="no_load_current" value="88.4 mA"/>
  <param name="no_load_speed" value="4900 rpm"/>

  <voltage-source name="U" nodes="in 0" value="48 V"/>
  <resistor name="R" nodes="in mid" value="0.608 Ω"/>
  <inductor name="L" nodes="mid emf" value="0.423 mH"/>
  <motor name="M" nodes="emf 0 shaft 0" value="torque_constant"/>

  <inertia name="rotor" nodes="shaft" value="542 g·cm²"/>
  <torsion-damper name="friction" nodes="shaft 0"
                  value="torque_constant * no_load_current / no_load_speed"/>
  <torque-source name="load" nodes="shaft 0" value="0 mNm"/>

  <transient stop="40 ms" points="401"/>
  <probe name="speed" value="v(shaft)" unit="rpm"/>
  <probe name="current" value="i(L)" unit="A"/>
</netlist>
