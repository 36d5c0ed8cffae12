<!-- Pulse-width modulation. Give `duty` a formula from 0 to 1, and read NAME.out, which is 1 while
     the duty is above a sawtooth, and else 0. -->
<netlist version="1" title="a pulse-width modulator">
  <subcircuit name="pwm">
    <param name="frequency" value="20 kHz"/>

    <signal name="duty" value="0.5"/>
    <signal name="carrier" value="cycle(t, 0, 0, 1 / frequency, 1, 1 / frequency)"/>
    <signal name="out" value="duty > carrier"/>
  </subcircuit>
</netlist>
