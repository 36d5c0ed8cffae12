<!-- A fifth-order Butterworth low-pass between equal terminations. Its parts follow from the
     cut-off and the impedance. The gain is 1/2 in the pass band, 3 dB less at the cut-off, and
     falls by 100 dB a decade beyond it: the ac command shows this. -->
<netlist version="1" title="Butterworth ladder filter">
  <param name="cutoff" value="5 kHz"/>
  <param name="Z0" value="600 Ohm"/>
  <param name="omega" value="2 * pi * cutoff"/>
  <!-- The prototype's values, 2 sin((2k - 1) pi / 10). -->
  <param name="g1" value="2 * sin(pi / 10)"/>
  <param name="g2" value="2 * sin(3 * pi / 10)"/>
  <param name="g3" value="2"/>

  <voltage-source name="Vs" nodes="in 0" value="1 V"/>
  <resistor name="Rs" nodes="in a" value="Z0"/>
  <capacitor name="C1" nodes="a 0" value="g1 / (omega * Z0)"/>
  <inductor name="L2" nodes="a b" value="g2 * Z0 / omega"/>
  <capacitor name="C3" nodes="b 0" value="g3 / (omega * Z0)"/>
  <inductor name="L4" nodes="b out" value="g2 * Z0 / omega"/>
  <capacitor name="C5" nodes="out 0" value="g1 / (omega * Z0)"/>
  <resistor name="Rload" nodes="out 0" value="Z0"/>

  <transient stop="1 ms" points="501"/>
  <probe name="out" value="v(out)" unit="V"/>
</netlist>
