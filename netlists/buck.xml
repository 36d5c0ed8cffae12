<?xml version="1.0" encoding="UTF-8"?>
<netlist version="1" title="Buck converter">
  <!-- The switch is closed while the control voltage is above a ramp from 0 to 1 V. -->
  <param name="f" value="100 kHz"/>
  <param name="duty" value="0.42"/>
  <voltage-source name="Vin" nodes="in 0" value="12 V"/>
  <voltage-source name="Vc" nodes="control 0" value="duty * 1 V"/>
  <switch name="S" nodes="in sw" on="20 mOhm" closed="v(control) > pulse(0 V, 1 V, 0, 1 / f, 0, 0, 1 / f)"/>
  <ideal-diode name="D" nodes="0 sw"/>
  <inductor name="L" nodes="sw out" value="47 uH"/>
  <capacitor name="C" nodes="out 0" value="100 uF"/>
  <resistor name="R" nodes="out 0" value="5 Ohm"/>
  <probe name="out" value="v(out)"/>
  <probe name="current" value="i(L)"/>
  <transient stop="5 ms"/>
</netlist>
