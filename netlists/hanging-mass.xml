<!-- A weight is hooked on a slack spring and let go. Gravity moves the centre of the swing down by
     m g / k but leaves its frequency alone. An ordinary spring attaches to the coordinate as to any
     node. -->
<netlist version="1" title="Mass hung from a spring">
  <gravity y="-9.81 m/s^2"/>
  <coordinate name="drop"/>
  <body name="weight" mass="0.5 kg" y="-drop"/>
  <spring name="K" nodes="drop 0" value="50 N/m"/>

  <transient stop="2 s" points="201"/>
  <probe name="stretch" value="drop" unit="mm"/>
  <probe name="tension" value="f(K)"/>
</netlist>
