<!-- A uniform bar swings from one end. Its body has an angle and an inertia about its centre, as
     well as a mass. It keeps time with a simple pendulum of two thirds its length. -->
<netlist version="1" title="Compound pendulum">
  <param name="length" value="0.9 m"/>
  <param name="mass" value="1.4 kg"/>

  <gravity y="-9.81 m/s^2"/>
  <coordinate name="theta" x0="90 deg"/>
  <body name="bar" mass="mass" inertia="mass * length^2 / 12" angle="theta"
        x="length / 2 * sin(theta)" y="-length / 2 * cos(theta)"/>

  <transient stop="4 s" points="201"/>
  <probe name="angle" value="theta" unit="deg"/>
</netlist>
