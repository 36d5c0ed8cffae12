<!-- One corner of a car driving over a speed bump. The road forces a position on the tyre, the wheel
     follows quickly, and the suspension lets the body follow slowly. Heights are measured from
     where the car rests under its own weight, so gravity does not appear. -->
<netlist version="1" title="Quarter car over a bump">
  <param name="speed" value="18 km/h"/>
  <param name="height" value="50 mm"/>

  <motion-source name="road" nodes="patch 0"
                 position="height * pwl(speed * t, 1 m, 0, 1.4 m, 1, 1.8 m, 1, 2.2 m, 0)"/>
  <spring name="tyre" nodes="hub patch" value="200 kN/m"/>
  <mass name="wheel" nodes="hub" value="40 kg"/>
  <spring name="suspension" nodes="chassis hub" value="22 kN/m"/>
  <damper name="shock" nodes="chassis hub" value="1800 N*s/m"/>
  <mass name="car" nodes="chassis" value="320 kg"/>

  <transient stop="3 s" points="601"/>
  <probe name="road" value="x(patch)" unit="mm"/>
  <probe name="wheel" value="x(hub)" unit="mm"/>
  <probe name="body" value="x(chassis)" unit="mm"/>
  <probe name="acceleration" value="a(chassis)" unit="m/s^2"/>
</netlist>
