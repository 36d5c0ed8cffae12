<!-- The dual of series-rlc.xml: a current is switched into three parts side by side, and ends up
     wholly in the inductor. Here a larger R rings for longer. -->
<netlist version="1" title="Parallel RLC circuit">
  <current-source name="Is" nodes="0 top" value="20 mA"/>
  <resistor name="R" nodes="top 0" value="1 kOhm"/>
  <inductor name="L" nodes="top 0" value="40 mH"/>
  <capacitor name="C" nodes="top 0" value="1 uF"/>

  <transient stop="10 ms" points="501"/>
  <probe name="voltage" value="v(top)" unit="V"/>
  <probe name="current" value="i(L)" unit="mA"/>
</netlist>
