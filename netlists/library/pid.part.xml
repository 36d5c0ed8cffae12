<!-- A PID controller with limits and anti-windup. Give `error` a formula, and read NAME.out.
     The derivative is taken through a lag of the time `filter`. While the output is at a limit, the
     excess of the demand is fed back into the integral at the rate `tracking`, so that the integral
     does not wind up (back-calculation). -->
<netlist version="1" title="a PID controller with anti-windup">
  <subcircuit name="pid">
    <param name="kp" value="1"/>
    <param name="ki" value="0"/>
    <param name="kd" value="0"/>
    <param name="filter" value="1 ms"/>
    <param name="low" value="-1e30"/>
    <param name="high" value="1e30"/>
    <param name="tracking" value="abs(ki) / max(abs(kp), 1e-9)"/>

    <signal name="error" value="0"/>
    <signal name="sum" value="integral(ki * error + tracking * (out - demand))"/>
    <signal name="demand" value="kp * error + sum + laplace(error, kd * s / (1 + filter * s))"/>
    <signal name="out" value="max(low, min(high, demand))"/>
  </subcircuit>
</netlist>
