<!-- Two weights on a cord over a pulley. Each side of the cord is a constraint, whose multiplier is
     the tension there. The two tensions differ by just what it takes to spin up the pulley. -->
<netlist version="1" title="Atwood machine">
  <param name="radius" value="6 cm"/>

  <gravity y="-9.81 m/s^2"/>
  <coordinate name="fall_a"/>
  <coordinate name="fall_b"/>
  <coordinate name="turn"/>
  <body name="heavy" mass="0.55 kg" y="-fall_a"/>
  <body name="light" mass="0.45 kg" y="-fall_b"/>
  <body name="pulley" inertia="7.2e-4 kg*m^2" angle="turn"/>
  <constraint name="cord_a" equation="fall_a = radius * turn"/>
  <constraint name="cord_b" equation="fall_b = -radius * turn"/>

  <transient stop="1.5 s" points="151"/>
  <probe name="fall" value="fall_a"/>
  <probe name="heavy_tension" value="f(cord_a)" unit="N"/>
  <probe name="light_tension" value="f(cord_b)" unit="N"/>
</netlist>
