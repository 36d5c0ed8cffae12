<!-- A fifth-order Chebyshev low-pass with 0.5 dB of ripple, between equal terminations. The gain
     swings between 1/2 and 0.5 dB less up to the cut-off, and is 42 dB down at twice that. -->
<netlist version="1" title="Chebyshev ladder filter">
  <param name="cutoff" value="1 kHz"/>
  <param name="Z0" value="50 Ohm"/>
  <param name="omega" value="2 * pi * cutoff"/>
  <!-- The prototype's values for this order and ripple. -->
  <param name="g1" value="1.70577"/>
  <param name="g2" value="1.22963"/>
  <param name="g3" value="2.54083"/>

  <voltage-source name="Vs" nodes="in 0" value="1 V"/>
  <resistor name="Rs" nodes="in a" value="Z0"/>
  <capacitor name="C1" nodes="a 0" value="g1 / (omega * Z0)"/>
  <inductor name="L2" nodes="a b" value="g2 * Z0 / omega"/>
  <capacitor name="C3" nodes="b 0" value="g3 / (omega * Z0)"/>
  <inductor name="L4" nodes="b out" value="g2 * Z0 / omega"/>
  <capacitor name="C5" nodes="out 0" value="g1 / (omega * Z0)"/>
  <resistor name="Rload" nodes="out 0" value="Z0"/>

  <transient stop="10 ms" points="501"/>
  <probe name="out" value="v(out)" unit="V"/>
</netlist>
