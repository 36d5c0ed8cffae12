<!-- Give `input` a formula, and read NAME.out: the nearest multiple of `resolution`, within the
     limits. Small signals do not pass it. -->
<netlist version="1" title="a quantiser, such as a converter or an encoder">
  <subcircuit name="quantiser">
    <param name="resolution" value="1"/>
    <param name="low" value="-1e30"/>
    <param name="high" value="1e30"/>

    <!-- The multiples within the limits. One that is on a limit but for rounding counts. -->
    <param name="least" value="ceil(low / resolution - 1e-6)"/>
    <param name="most" value="floor(high / resolution + 1e-6)"/>

    <signal name="input" value="0"/>
    <signal name="out" value="resolution * round(max(least, min(most, input / resolution)))"/>
  </subcircuit>
</netlist>
