<!-- A coin that rolls on a table, leaning a little. It stays up if it rolls faster than
     sqrt(g r / 3), and weaves from side to side; with a lower speed it falls. The contact does not
     slip, which ties the rates of its five coordinates but not their values. -->
<netlist version="1" title="Rolling disc">
  <param name="radius" value="0.1 m"/>
  <param name="speed" value="0.9 m/s"/>

  <gravity z="-9.81 m/s^2"/>
  <body name="disc" mass="0.3 kg" shape="disc" radius="radius"/>
  <rolling-on-plane name="table" to="disc" lean0="10 deg" spin-rate0="speed / radius"/>

  <transient stop="4 s" points="401"/>
  <probe name="lean" value="table.lean" unit="deg"/>
  <probe name="east" value="table.x"/>
  <probe name="north" value="table.y"/>
  <probe name="support" value="fz(table)"/>
</netlist>
