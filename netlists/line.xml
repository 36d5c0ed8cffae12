<!-- Ten metres of 50 Ohm cable as N lumped sections, built from a subcircuit and a repeat. A pulse
     arrives at the matched load 50 ns after it sets out. Raise N, and its ripple shrinks. -->
<netlist version="1" title="Transmission line of N sections">
  <param name="N" value="50"/>
  <param name="Ltotal" value="2.5 uH"/>
  <param name="Ctotal" value="1 nF"/>
  <param name="Z0" value="sqrt(Ltotal / Ctotal)"/>

  <subcircuit name="section" ports="near far">
    <param name="L" value="50 nH"/>
    <param name="C" value="20 pF"/>
    <capacitor name="first" nodes="near 0" value="C / 2"/>
    <inductor name="series" nodes="near far" value="L"/>
    <capacitor name="second" nodes="far 0" value="C / 2"/>
  </subcircuit>

  <voltage-source name="Vs" nodes="in 0" value="pulse(0 V, 2 V, 5 ns, 10 ns, 10 ns, 20 ns)"/>
  <resistor name="Rs" nodes="in n0" value="Z0"/>
  <repeat index="k" from="1" to="N">
    <instance name="S{k}" of="section" nodes="n{k - 1} n{k}" L="Ltotal / N" C="Ctotal / N"/>
  </repeat>
  <resistor name="Rload" nodes="n{N} 0" value="Z0"/>

  <transient stop="150 ns" points="601"/>
  <probe name="sent" value="v(n0)" unit="V"/>
  <probe name="received" value="v(Rload)" unit="V"/>
</netlist>
