<!-- Give `input` a formula, and read NAME.out: the nearest multiple of `resolution`, within the
     limits. Small signals do not pass it. -->
<netlist version="1" title="a quantiser, such as a converter or an encoder">
  <subcircuit name="quantiser">
    <param name="resolution" value="1"/>
    <param name="low" value="-1e30"/>
    <param name="high" value="1e30"/>

    <signal name="input" value="0"/>
    <signal name="count" value="round(max(low, min(high, input)) / resolution)"/>
    <!-- The nearest multiple may lie beyond a limit. One that does so only by rounding stands. -->
    <signal name="above" value="count > high / resolution + 1e-6"/>
    <signal name="below" value="low / resolution - 1e-6 > count"/>
    <signal name="out" value="resolution * (count - above + below)"/>
  </subcircuit>
</netlist>
