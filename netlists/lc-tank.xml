<!-- A charged capacitor across an inductor. The energy passes from one to the other and back, and
     the voltage rings at 1/sqrt(L C) = 10,000 rad/s without decay. -->
<netlist version="1" title="LC tank">
  <capacitor name="C" nodes="top 0" value="2.5 uF" v0="12 V"/>
  <inductor name="L" nodes="top 0" value="4 mH"/>

  <transient stop="2 ms" points="501"/>
  <probe name="voltage" value="v(top)" unit="V"/>
  <probe name="current" value="i(L)" unit="mA"/>
  <probe name="electric" value="stored(C)" unit="uJ"/>
  <probe name="magnetic" value="stored(L)" unit="uJ"/>
</netlist>
