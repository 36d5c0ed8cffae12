<!-- Two resistors share a supply. Nothing stores energy, so every row of a run is the operating
     point. The supply's power is negative: power() is what a part absorbs. -->
<netlist version="1" title="Resistive divider">
  <voltage-source name="Vs" nodes="in 0" value="9 V"/>
  <resistor name="R1" nodes="in out" value="6.8 kOhm"/>
  <resistor name="R2" nodes="out 0" value="2.2 kOhm"/>

  <transient stop="1 ms" points="11"/>
  <probe name="out" value="v(out)" unit="V"/>
  <probe name="current" value="i(R1)" unit="mA"/>
  <probe name="supply" value="power(Vs)" unit="mW"/>
</netlist>
