<!-- The system of two-masses.xml, with each spring's stretch as a coordinate. Now the lower weight
     is what couples the equations. They look different, and the motion is the same. -->
<netlist version="1" title="Two hanging masses, in relative coordinates">
  <gravity y="-9.81 m/s^2"/>
  <coordinate name="first"/>
  <coordinate name="second"/>
  <body name="upper" mass="1 kg" y="-first"/>
  <body name="lower" mass="1 kg" y="-(first + second)"/>
  <spring name="K1" nodes="first 0" value="300 N/m"/>
  <spring name="K2" nodes="second 0" value="200 N/m"/>

  <transient stop="2 s" points="401"/>
  <probe name="upper_drop" value="-y(upper)" unit="mm"/>
  <probe name="lower_drop" value="-y(lower)" unit="mm"/>
</netlist>
