<!-- A position servo: a PID controller that sees the shaft a little late drives a motor through an
     amplifier that saturates. docs/control.md works through its margins. -->
<netlist version="1" title="A position servo">
  <include library="pid"/>
  <param name="Kp" value="20 V/rad"/>
  <param name="Ki" value="100 V/rad/s"/>
  <param name="Kd" value="0.5 V*s/rad"/>
  <param name="latency" value="1 ms"/>

  <voltage-source name="command" nodes="set 0" value="1 V * (t > 0)"/>
  <signal name="error" value="1 rad/V * v(set) - delayed(x(shaft), latency)"/>
  <instance name="C" of="pid" error="error" kp="Kp" ki="Ki" kd="Kd" filter="2 ms" low="-12 V" high="12 V"/>

  <voltage-source name="drive" nodes="in 0" value="C.out"/>
  <resistor name="R" nodes="in a" value="2 Ohm"/>
  <inductor name="L" nodes="a emf" value="2 mH"/>
  <motor name="M" nodes="emf 0 shaft 0" value="0.05 N*m/A"/>
  <inertia name="J" nodes="shaft" value="1e-4 kg*m^2"/>
  <torque-source name="load" nodes="shaft" value="-0.05 N*m * step(t - 0.4 s)"/>

  <transient stop="1 s"/>
  <probe name="angle" value="x(shaft)" unit="rad"/>
  <probe name="voltage" value="v(in)" unit="V"/>
</netlist>
