<!-- The simplest oscillator. A block is pulled 20 mm aside and let go. Nothing takes its energy,
     so it swings for ever at sqrt(k/m) = 20 rad/s. lc-tank.xml is its electrical twin. -->
<netlist version="1" title="Mass on a spring">
  <mass name="M" nodes="block" value="250 g" x0="20 mm"/>
  <spring name="K" nodes="block 0" value="100 N/m"/>

  <transient stop="1 s" points="501"/>
  <probe name="position" value="x(block)" unit="mm"/>
  <probe name="velocity" value="v(block)" unit="m/s"/>
  <probe name="energy" value="stored()" unit="mJ"/>
</netlist>
