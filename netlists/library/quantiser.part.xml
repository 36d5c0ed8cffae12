<!-- Give `input` a formula, and read NAME.out: the nearest multiple of `resolution`, within the
     limits. Small signals do not pass it. -->
<netlist version="1" title="a quantiser, such as a converter or an encoder">
  <subcircuit name="quantiser">
    <param name="resolution" value="1"/>
    <param name="low" value="-1e30"/>
    <param name="high" value="1e30"/>

    <signal name="input" value="0"/>
    <signal name="out" value="resolution * round(max(low, min(high, input)) / resolution)"/>
  </subcircuit>
</netlist>
