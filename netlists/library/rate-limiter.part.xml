<!-- Give `input` a formula, and read NAME.out. It starts at `initial`, and goes towards the input
     no faster than `rise` upward and `fall` downward, each per second. Once it has caught up, it
     follows with a lag of the time `lag`. -->
<netlist version="1" title="a limit on a signal's rate">
  <subcircuit name="rate-limiter">
    <param name="rise" value="1"/>
    <param name="fall" value="rise"/>
    <param name="initial" value="0"/>
    <param name="lag" value="1 us"/>

    <signal name="input" value="0"/>
    <signal name="out" value="initial + integral(max(-fall, min(rise, (input - out) / lag)))"/>
  </subcircuit>
</netlist>
