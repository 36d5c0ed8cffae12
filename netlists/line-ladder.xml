<!-- Ten metres of 50 Ohm cable between mismatched ends, twice: as a line, and as a ladder of N
     sections. The ladder's error falls as 1 / N^2, which a sweep of N shows. -->
<netlist version="1" title="A ladder that converges to a line">
  <param name="N" value="10"/>
  <param name="Z0" value="50 Ohm"/>
  <param name="T" value="50 ns"/>

  <voltage-source name="Vs" nodes="in 0" value="1 V * exp(-((t - 120 ns) / 30 ns)^2)"/>

  <resistor name="R1" nodes="in near" value="25 Ohm"/>
  <transmission-line name="cable" nodes="near 0 far 0" impedance="Z0" delay="T"/>
  <resistor name="R2" nodes="far 0" value="150 Ohm"/>

  <resistor name="R3" nodes="in n0" value="25 Ohm"/>
  <repeat index="k" from="1" to="N">
    <capacitor name="Ca{k}" nodes="n{k - 1} 0" value="T / Z0 / (2 * N)"/>
    <inductor name="L{k}" nodes="n{k - 1} n{k}" value="T * Z0 / N"/>
    <capacitor name="Cb{k}" nodes="n{k} 0" value="T / Z0 / (2 * N)"/>
  </repeat>
  <resistor name="R4" nodes="n{N} 0" value="150 Ohm"/>

  <transient stop="500 ns" points="501"/>
  <probe name="line" value="v(far)" unit="V"/>
  <probe name="ladder" value="v(R4)" unit="V"/>
  <probe name="error" value="v(R4) - v(far)" unit="V"/>
</netlist>
