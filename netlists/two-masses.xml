<!-- One weight hangs from the ceiling and another from the first, and both are let go with the
     springs slack. Each coordinate is measured from the fixed frame, so the lower spring is what
     couples the two equations. Compare two-masses-relative.xml. -->
<netlist version="1" title="Two hanging masses, in absolute coordinates">
  <gravity y="-9.81 m/s^2"/>
  <coordinate name="first"/>
  <coordinate name="second"/>
  <body name="upper" mass="1 kg" y="-first"/>
  <body name="lower" mass="1 kg" y="-second"/>
  <spring name="K1" nodes="first 0" value="300 N/m"/>
  <spring name="K2" nodes="second first" value="200 N/m"/>

  <transient stop="2 s" points="401"/>
  <probe name="upper_drop" value="-y(upper)" unit="mm"/>
  <probe name="lower_drop" value="-y(lower)" unit="mm"/>
</netlist>
